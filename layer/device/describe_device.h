#pragma once

#include <vulkan/vulkan.h>

#include <string>

namespace whittle {

struct Device;

// The JSON object from which a replay makes the device again.
std::string describe_device(const Device& device, const VkDeviceCreateInfo& info);

// In hexadecimal, as an incident has it.
std::string cache_uuid_text(const VkPhysicalDeviceProperties& device);

}  // namespace whittle
