// The application's debug messengers, and the names that it gives to shader modules.
#include <array>
#include <bit>

#include "layer/device/device.h"
#include "layer/loader/commands.h"

namespace whittle {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL create_messenger(VkInstance handle, const VkDebugUtilsMessengerCreateInfoEXT* info,
                                                const VkAllocationCallbacks* allocator,
                                                VkDebugUtilsMessengerEXT* messenger) {
  Instance& instance = Instance::of(handle);
  const VkResult result = instance.next.CreateDebugUtilsMessengerEXT(handle, info, allocator, messenger);
  if (result == VK_SUCCESS) guarded([&] { instance.log.add_messenger(*messenger, *info); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_messenger(VkInstance handle, VkDebugUtilsMessengerEXT messenger,
                                             const VkAllocationCallbacks* allocator) {
  Instance& instance = Instance::of(handle);
  instance.log.remove_messenger(messenger);
  instance.next.DestroyDebugUtilsMessengerEXT(handle, messenger, allocator);
}

void name_module(Device& device, std::uint64_t module, const char* name) {
  guarded([&] {
    device.modules.update(std::bit_cast<VkShaderModule>(module),
                          [&](ModuleRecord& record) { record.name = name ? name : ""; });
  });
}

VKAPI_ATTR VkResult VKAPI_CALL set_object_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  Device& device = Device::of(handle);
  if (info->objectType == VK_OBJECT_TYPE_SHADER_MODULE) name_module(device, info->objectHandle, info->pObjectName);
  return device.next.SetDebugUtilsObjectNameEXT ? device.next.SetDebugUtilsObjectNameEXT(handle, info) : VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL set_marker_name(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT* info) {
  Device& device = Device::of(handle);
  if (info->objectType == VK_DEBUG_REPORT_OBJECT_TYPE_SHADER_MODULE_EXT) {
    name_module(device, info->object, info->pObjectName);
  }
  return device.next.DebugMarkerSetObjectNameEXT(handle, info);
}

}  // namespace

Hooks messenger_hooks() {
  static const std::array hooks = {Hook("vkCreateDebugUtilsMessengerEXT", create_messenger),
                                   Hook("vkDestroyDebugUtilsMessengerEXT", destroy_messenger)};
  return hooks;
}

Hooks debug_name_hooks() {
  static const std::array hooks = {Hook("vkSetDebugUtilsObjectNameEXT", set_object_name),
                                   Hook("vkDebugMarkerSetObjectNameEXT", set_marker_name)};
  return hooks;
}

}  // namespace whittle
