#include "layer/device/device.h"

#include "layer/loader/addons.h"
#include "layer/loader/commands.h"
#include "layer/loader/link.h"
#include "layer/support/dispatch_map.h"

namespace whittle {

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle) {
  auto* link = find_loader_info<VkLayerDeviceCreateInfo>(info->pNext, VK_LAYER_LINK_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  Instance& instance = Instance::of(physical);
  DispatchMap<Device>::Node node;
  if (!guarded([&] { node.emplace_back(instance, physical, *info); })) return VK_ERROR_OUT_OF_HOST_MEMORY;

  Device* device = &node.front();
  if (const auto* data = find_loader_info<VkLayerDeviceCreateInfo>(info->pNext, VK_LOADER_DATA_CALLBACK)) {
    device->set_loader_data = data->u.pfnSetDeviceLoaderData;
  }
  device->find_own_hook = find_device_hook;
  device->next_command = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link->u.pLayerInfo->pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;

  VkDeviceCreateInfo configured = *info;
  if (!instance.disabled) {
    instance.log.guard("the device runs without add-ons", [&] { device->addons = make_addons(*device, *info); });
  }
  if (!instance.disabled && prefers_driver_cache(instance.settings)) {
    guarded([&] { device->cache_control.enable(instance.next, physical, configured); });
  }
  device->tell_addons([&](Addon& addon) { addon.configure(configured); });
  const VkResult result = create(physical, &configured, allocator, handle);
  if (result != VK_SUCCESS) return result;

  device->handle = *handle;
  vkuInitDeviceDispatchTable(*handle, &device->next, device->next_command);
  DispatchMap<Device>::get().add(node);
  device->tell_addons([](Addon& addon) { addon.started(); });
  return VK_SUCCESS;
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (!handle) return;
  Device& device = Device::of(handle);
  device.deferred.clear();
  device.addons.clear();
  DispatchMap<Device>::get().take(handle).front().next.DestroyDevice(handle, allocator);
}

}  // namespace whittle
