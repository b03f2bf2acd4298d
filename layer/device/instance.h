// The layer's state for one VkInstance. Settings are read when it is created.
#pragma once

#include <vulkan/utility/vk_dispatch_table.h>

#include "core/settings/settings.h"
#include "layer/diagnostics/log.h"
#include "layer/diagnostics/report.h"
#include "layer/stages/disk_cache.h"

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

}  // namespace whittle
