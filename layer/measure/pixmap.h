// Presented pixels as a binary portable pixmap (PPM), which takes no library to write and keeps up to 16 bits.
#pragma once

#include <vulkan/vulkan.h>

#include <cstddef>
#include <span>
#include <string>

namespace whittle {

// 0 if the format is not one that to_pixmap() reads.
std::size_t bytes_per_pixel(VkFormat format);

// Drops alpha. A half float is kept as its bits, which are in the order of its values; a negative one becomes 0.
std::string to_pixmap(VkFormat format, VkExtent2D extent, std::span<const std::byte> pixels);

}  // namespace whittle
