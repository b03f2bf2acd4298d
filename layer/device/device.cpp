#include "layer/device/device.h"

#include <algorithm>

#include "layer/device/compiler.h"
#include "layer/device/rules.h"
#include "layer/support/dispatch_map.h"

namespace whittle {
namespace {

VkPhysicalDeviceProperties properties_of(const Instance& instance, VkPhysicalDevice physical) {
  VkPhysicalDeviceProperties properties{};
  instance.next.GetPhysicalDeviceProperties(physical, &properties);
  return properties;
}

}  // namespace

bool ModuleRecord::operator==(const ModuleRecord& other) const {
  return shader && other.shader && std::ranges::equal(shader->words(), other.shader->words());
}

Device::Device(Instance& owner, VkPhysicalDevice physical_device, const VkDeviceCreateInfo& info)
    : instance(owner),
      physical(physical_device),
      properties(properties_of(owner, physical_device)),
      compiler(compiler_of(owner, physical_device, properties)),
      validator(with_descriptor_layouts(device_rules(std::min(owner.api_version, properties.apiVersion), info),
                                        owner.next, physical_device, info)),
      uses_pipeline_binaries(enables(info, &VkPhysicalDevicePipelineBinaryFeaturesKHR::pipelineBinaries)),
      uses_module_identifiers(
          enables(info, &VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT::shaderModuleIdentifier)) {}

Instance& Instance::of(const void* handle) { return *DispatchMap<Instance>::get().find(handle); }

Device& Device::of(const void* handle) { return *DispatchMap<Device>::get().find(handle); }

PFN_vkVoidFunction Device::find_command(const char* name) const {
  const auto added = std::ranges::find(addon_hooks, std::string_view(name), &Hook::name);
  if (added != addon_hooks.end()) return added->function;
  const PFN_vkVoidFunction below = next_command(handle, name);
  const PFN_vkVoidFunction own = below ? find_own_hook(name, instance.disabled) : nullptr;
  return own ? own : below;
}

}  // namespace whittle
