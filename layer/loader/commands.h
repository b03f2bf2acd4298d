// What the loader calls: the commands that begin and end instances and devices, and those about the layer itself.
#pragma once

#include <string>
#include <vector>

#include "core/settings/settings.h"
#include "layer/device/hook.h"

namespace whittle {

// Sets `settings` from the environment, vk_layer_settings.txt and VK_EXT_layer_settings. Gives a message for each
// value that it had to ignore.
std::vector<std::string> read_settings(const VkInstanceCreateInfo& info, Settings& settings);

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                               VkInstance* handle);
VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator);

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator, VkDevice* handle);
VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator);

Hooks debug_name_hooks();
Hooks messenger_hooks();
Hooks tooling_hooks();

// The layer's own hook for a device command, or null.
PFN_vkVoidFunction find_device_hook(std::string_view name, bool disabled);

}  // namespace whittle
