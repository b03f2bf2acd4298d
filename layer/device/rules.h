// What the validator must know of a device.
#pragma once

#include <vulkan/utility/vk_dispatch_table.h>

#include "whittle/validate.h"

namespace whittle {

// What the device's version and enabled features allow in SPIR-V.
Rules device_rules(std::uint32_t api_version, const VkDeviceCreateInfo& info);

// Adds the sizes and alignments of the device's descriptors, if `info` enables descriptor heaps.
Rules with_descriptor_layouts(Rules rules, const VkuInstanceDispatchTable& commands, VkPhysicalDevice physical,
                              const VkDeviceCreateInfo& info);

}  // namespace whittle
