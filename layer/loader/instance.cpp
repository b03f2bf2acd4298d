#include "layer/device/instance.h"

#include "core/system/folders.h"
#include "core/text/names.h"
#include "layer/create_infos/chains.h"
#include "layer/loader/commands.h"
#include "layer/loader/link.h"
#include "layer/support/dispatch_map.h"
#include "layer/support/guarded.h"

namespace whittle {
namespace {

void configure(Instance& instance, const VkInstanceCreateInfo& info) {
  instance.settings = default_settings();
  instance.disabled = !os::environment(kDisableVariable).empty();
  if (instance.disabled) return;
  if (info.pApplicationInfo) instance.api_version = std::max(instance.api_version, info.pApplicationInfo->apiVersion);
  instance.has_debug_utils = has_extension(info, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);

  const std::vector<std::string> problems = read_settings(info, instance.settings);
  // Messengers in this chain listen only while the instance is being created.
  using MessengerInfo = VkDebugUtilsMessengerCreateInfoEXT;
  for (auto* messenger = find_in_chain<MessengerInfo>(info.pNext); messenger;
       messenger = find_in_chain<MessengerInfo>(messenger->pNext)) {
    instance.log.add_messenger(VK_NULL_HANDLE, *messenger);
  }
  instance.log.open(instance.settings);
  for (const std::string& problem : problems) instance.log.write(LogLevel::kError, "bad-setting", problem);
  instance.report.open(instance.settings.report, instance.log);
  instance.report.join_run(os::environment(kSummaryVariable));
  if (instance.settings.rewrite != Rewrite::kNever) {
    instance.cache.open(cache_folder(), std::uint64_t{instance.settings.cache_size} << 20U);
  }
  instance.log.remove_messenger(VK_NULL_HANDLE);
}

}  // namespace

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator, VkInstance* handle) {
  auto* link = find_loader_info<VkLayerInstanceCreateInfo>(info->pNext, VK_LAYER_LINK_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  DispatchMap<Instance>::Node node;
  VkInstanceCreateInfo extended = *info;
  std::vector<const char*> extensions;
  if (!guarded([&] { node.emplace_back(); })) return VK_ERROR_OUT_OF_HOST_MEMORY;
  Instance* instance = &node.front();
  const std::exception_ptr failure = failure_of([&] {
    configure(*instance, *info);
    // Statistics, cache control and the driver's name depend on it, and a driver that has any of them has it.
    const bool asks = !instance->disabled && instance->settings.rewrite == Rewrite::kAuto;
    if (instance->settings.measure_statistics || (asks && instance->api_version < VK_API_VERSION_1_1)) {
      add_extension(extended, VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME, extensions);
    }
  });
  if (failure) {
    instance->disabled = true;
    instance->log.remove_messenger(VK_NULL_HANDLE);
    instance->log.write_failure(failure, "the layer does nothing for this instance");
  }

  instance->next_command = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(instance->next_command(nullptr, "vkCreateInstance"));
  const VkResult result = create(&extended, allocator, handle);
  if (result != VK_SUCCESS) return result;

  instance->handle = *handle;
  vkuInitInstanceDispatchTable(*handle, &instance->next, instance->next_command);
  DispatchMap<Instance>::get().add(node);
  return VK_SUCCESS;
}

void destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator) {
  if (handle) DispatchMap<Instance>::get().take(handle).front().next.DestroyInstance(handle, allocator);
}

}  // namespace whittle
