#pragma once

#include <vulkan/utility/vk_dispatch_table.h>

#include <algorithm>
#include <string_view>

#include "layer/support/enumerate.h"

namespace whittle {

inline bool offers_extension(const VkuInstanceDispatchTable& commands, VkPhysicalDevice physical,
                             std::string_view name) {
  const auto offered =
      enumerate(VkExtensionProperties{}, commands.EnumerateDeviceExtensionProperties, physical, nullptr);
  return std::ranges::count(offered, name, &VkExtensionProperties::extensionName) > 0;
}

}  // namespace whittle
