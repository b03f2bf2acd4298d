#include "layer/measure/pixmap.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace whittle {
namespace {

struct Layout {
  VkFormat format;
  std::size_t bytes;
  unsigned bits;                   // of each colour
  std::array<unsigned, 3> shifts;  // of red, green and blue
};

constexpr auto kLayouts = std::to_array<Layout>({
    {VK_FORMAT_R8G8B8A8_UNORM, 4, 8, {0, 8, 16}},
    {VK_FORMAT_R8G8B8A8_SRGB, 4, 8, {0, 8, 16}},
    {VK_FORMAT_A8B8G8R8_UNORM_PACK32, 4, 8, {0, 8, 16}},
    {VK_FORMAT_A8B8G8R8_SRGB_PACK32, 4, 8, {0, 8, 16}},
    {VK_FORMAT_B8G8R8A8_UNORM, 4, 8, {16, 8, 0}},
    {VK_FORMAT_B8G8R8A8_SRGB, 4, 8, {16, 8, 0}},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4, 10, {0, 10, 20}},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, 4, 10, {20, 10, 0}},
    {VK_FORMAT_R16G16B16A16_UNORM, 8, 16, {0, 16, 32}},
    {VK_FORMAT_R16G16B16A16_SFLOAT, 8, 15, {0, 16, 32}},
});

constexpr std::uint64_t kHalfSign = 0x8000;

const Layout* find_layout(VkFormat format) {
  const auto* found = std::ranges::find(kLayouts, format, &Layout::format);
  return found == kLayouts.end() ? nullptr : found;
}

}  // namespace

std::size_t bytes_per_pixel(VkFormat format) { return find_layout(format) ? find_layout(format)->bytes : 0; }

std::string to_pixmap(VkFormat format, VkExtent2D extent, std::span<const std::byte> pixels) {
  const Layout& layout = *find_layout(format);
  const std::uint64_t largest = (1U << layout.bits) - 1;
  std::string file = fmt::format("P6\n{} {}\n{}\n", extent.width, extent.height, largest);
  file.reserve(file.size() + pixels.size() / layout.bytes * (layout.bits > 8 ? 6 : 3));
  for (std::size_t at = 0; at < pixels.size(); at += layout.bytes) {
    std::uint64_t pixel = 0;
    std::memcpy(&pixel, &pixels[at], layout.bytes);
    for (const unsigned shift : layout.shifts) {
      const bool negative = format == VK_FORMAT_R16G16B16A16_SFLOAT && (pixel >> shift & kHalfSign) != 0;
      const std::uint64_t value = negative ? 0 : pixel >> shift & largest;
      if (layout.bits > 8) file += static_cast<char>(value >> 8U);
      file += static_cast<char>(value);
    }
  }
  return file;
}

}  // namespace whittle
