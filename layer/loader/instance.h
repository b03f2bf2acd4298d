// The layer's state for one VkInstance. Settings are read when it is created.
#pragma once

#include <vulkan/utility/vk_dispatch_table.h>

#include "common/settings.h"
#include "diagnostics/log.h"
#include "diagnostics/report.h"
#include "stages/disk_cache.h"

namespace whittle {

struct Instance {
  // From a VkInstance or a VkPhysicalDevice.
  static Instance& of(const void* handle);

  VkInstance handle = VK_NULL_HANDLE;
  const void* dispatch_key = nullptr;
  PFN_vkGetInstanceProcAddr next_command = nullptr;
  VkuInstanceDispatchTable next{};
  std::uint32_t api_version = VK_API_VERSION_1_0;
  bool has_debug_utils = false;
  // DISABLE_WHITTLE is set, but the loader brought the layer in all the same. Nothing is hooked.
  bool disabled = false;

  Settings settings;
  Log log;
  Report report;
  DiskCache cache;
};

// Sets `settings` from the environment, vk_layer_settings.txt and VK_EXT_layer_settings. Gives a message for each
// value that it had to ignore.
std::vector<std::string> read_settings(const VkInstanceCreateInfo& info, Settings& settings);

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                               VkInstance* handle);
VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator);

}  // namespace whittle
