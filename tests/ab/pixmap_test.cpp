#include "layer/measure/pixmap.h"

#include <gtest/gtest.h>

namespace whittle {
namespace {

using namespace std::string_literals;

template <class Pixel>
std::string pixmap_of(VkFormat format, Pixel pixel) {
  EXPECT_EQ(bytes_per_pixel(format), sizeof pixel);
  return to_pixmap(format, {1, 1}, std::as_bytes(std::span(&pixel, 1)));
}

TEST(Pixmap, DeepFormatsKeepEveryBit) {
  const std::uint32_t packed = 3U << 30U | 0x3ffU << 20U | 0x200U << 10U | 1U;
  EXPECT_EQ(pixmap_of(VK_FORMAT_A2R10G10B10_UNORM_PACK32, packed), "P6\n1 1\n1023\n\x03\xff\x02\x00\x00\x01"s);
  EXPECT_EQ(pixmap_of(VK_FORMAT_A2B10G10R10_UNORM_PACK32, packed), "P6\n1 1\n1023\n\x00\x01\x02\x00\x03\xff"s);
  const std::uint64_t wide = 0xffff'bc00'4001'3c00;
  EXPECT_EQ(pixmap_of(VK_FORMAT_R16G16B16A16_UNORM, wide), "P6\n1 1\n65535\n\x3c\x00\x40\x01\xbc\x00"s);
  EXPECT_EQ(pixmap_of(VK_FORMAT_R16G16B16A16_SFLOAT, wide), "P6\n1 1\n32767\n\x3c\x00\x40\x01\x00\x00"s);
  EXPECT_EQ(bytes_per_pixel(VK_FORMAT_R5G6B5_UNORM_PACK16), 0);
}

}  // namespace
}  // namespace whittle
