// Shader modules. Constants are known only at pipeline creation, so the words are kept and the call is forwarded as it
// is: the application's own module is the fallback, and serves every route that is not hooked.
#include "layer/routes/modules.h"

#include <array>

#include "layer/routes/hooks.h"

namespace whittle {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                             const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  Device& device = Device::of(handle);
  Stage stage;
  guarded([&] { stage.shader = Shader::make(info->pCode, info->codeSize, Shader::Storage::kCopy); });
  const VkResult result = stage.shader ? create_driver_module(device, stage, *info, allocator, module)
                                       : device.next.CreateShaderModule(handle, info, allocator, module);
  if (result == VK_SUCCESS) guarded([&] { device.modules.add(*module, {.shader = std::move(stage.shader)}); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_module(VkDevice handle, VkShaderModule module,
                                          const VkAllocationCallbacks* allocator) {
  Device& device = Device::of(handle);
  device.modules.remove(module);
  device.next.DestroyShaderModule(handle, module, allocator);
}

// With a cache, identifiers.h has a better way.
void note_identified(Device& device, const std::shared_ptr<Shader>& shader) {
  if (shader && !device.instance.cache.is_writable()) device.identified_shaders.insert(shader->digest().high);
}

VKAPI_ATTR void VKAPI_CALL get_module_identifier(VkDevice handle, VkShaderModule module,
                                                 VkShaderModuleIdentifierEXT* identifier) {
  Device& device = Device::of(handle);
  guarded([&] { note_identified(device, device.modules.find(module).value_or(ModuleRecord()).shader); });
  device.next.GetShaderModuleIdentifierEXT(handle, module, identifier);
}

VKAPI_ATTR void VKAPI_CALL get_code_identifier(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                               VkShaderModuleIdentifierEXT* identifier) {
  Device& device = Device::of(handle);
  guarded([&] { note_identified(device, Shader::make(info->pCode, info->codeSize, Shader::Storage::kBorrow)); });
  device.next.GetShaderModuleCreateInfoIdentifierEXT(handle, info, identifier);
}

}  // namespace

VkResult create_driver_module(Device& device, const Stage& stage, const VkShaderModuleCreateInfo& info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  device.tell_addons([&](Addon& addon) { addon.before_module(stage); });
  const VkResult result = device.next.CreateShaderModule(device.handle, &info, allocator, module);
  device.tell_addons([&](Addon& addon) { addon.after_module(stage); });
  return result;
}

Hooks module_hooks() {
  static const std::array hooks = {Hook("vkCreateShaderModule", create_module),
                                   Hook("vkDestroyShaderModule", destroy_module),
                                   Hook("vkGetShaderModuleIdentifierEXT", get_module_identifier),
                                   Hook("vkGetShaderModuleCreateInfoIdentifierEXT", get_code_identifier)};
  return hooks;
}

}  // namespace whittle
