// The loader's way in, and the two functions through which it finds all the others.
#include <algorithm>
#include <array>
#include <initializer_list>

#include "layer/device/device.h"
#include "layer/loader/commands.h"
#include "layer/routes/hooks.h"
#include "layer/support/dispatch_map.h"

namespace whittle {
namespace {

constexpr std::uint32_t kLoaderInterfaceVersion = 2;

PFN_vkVoidFunction find_hook(std::string_view name, std::initializer_list<Hooks> groups) {
  for (const Hooks hooks : groups) {
    const auto found = std::ranges::find(hooks, name, &Hook::name);
    if (found != hooks.end()) return found->function;
  }
  return nullptr;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_command(VkDevice device, const char* name) {
  return Device::of(device).find_command(name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_command(VkInstance handle, const char* name) {
  static const std::array lifetime = {
      Hook("vkGetInstanceProcAddr", get_instance_command), Hook("vkGetDeviceProcAddr", get_device_command),
      Hook("vkCreateInstance", create_instance), Hook("vkDestroyInstance", destroy_instance),
      Hook("vkCreateDevice", create_device)};
  if (const PFN_vkVoidFunction own = find_hook(name, {lifetime})) return own;
  const Instance* instance = handle ? DispatchMap<Instance>::get().find(handle) : nullptr;
  const PFN_vkVoidFunction below = instance ? instance->next_command(handle, name) : nullptr;
  if (!below) return nullptr;
  PFN_vkVoidFunction own = find_device_hook(name, instance->disabled);
  if (!own && !instance->disabled) own = find_hook(name, {messenger_hooks(), tooling_hooks()});
  return own ? own : below;
}

}  // namespace

PFN_vkVoidFunction find_device_hook(std::string_view name, bool disabled) {
  static const std::array lifetime = {Hook("vkGetDeviceProcAddr", get_device_command),
                                      Hook("vkDestroyDevice", destroy_device)};
  if (disabled) return find_hook(name, {lifetime});
  return find_hook(name, {lifetime, module_hooks(), object_hooks(), debug_name_hooks(), graphics_hooks(),
                          compute_hooks(), ray_tracing_hooks(), shader_object_hooks()});
}

}  // namespace whittle

extern "C" [[gnu::visibility("default")]] VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  if (pVersionStruct->loaderLayerInterfaceVersion < whittle::kLoaderInterfaceVersion)
    return VK_ERROR_INITIALIZATION_FAILED;
  pVersionStruct->loaderLayerInterfaceVersion = whittle::kLoaderInterfaceVersion;
  pVersionStruct->pfnGetInstanceProcAddr = whittle::get_instance_command;
  pVersionStruct->pfnGetDeviceProcAddr = whittle::get_device_command;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
