// The layer's state for one VkDevice.
#pragma once

#include <vulkan/vk_layer.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "core/shaders/shader.h"
#include "layer/create_infos/chains.h"
#include "layer/describing/objects.h"
#include "layer/device/addon.h"
#include "layer/device/cache_control.h"
#include "layer/device/deferred.h"
#include "layer/device/hook.h"
#include "layer/device/instance.h"
#include "layer/stages/validator.h"
#include "layer/support/guarded.h"
#include "layer/support/handle_map.h"
#include "layer/support/hash_set.h"

namespace whittle {

struct ModuleRecord {
  std::shared_ptr<Shader> shader;  // null if the code is not SPIR-V that Whittle can read
  std::string name;

  // Of code alone: a name comes later.
  bool operator==(const ModuleRecord& other) const;
};

struct Device {
  Device(Instance& owner, VkPhysicalDevice physical_device, const VkDeviceCreateInfo& info);

  // From a VkDevice, a VkQueue or a VkCommandBuffer.
  static Device& of(const void* handle);

  // What the application gets for a command: an add-on's hook, the layer's own, or the next layer's function.
  [[nodiscard]] PFN_vkVoidFunction find_command(const char* name) const;

  // For Addon::started(): puts `replacement` in front of a command, and gives the function that it must call in turn.
  // Gives null, and hooks nothing, if the device lacks the command.
  template <class Function>
  Function* hook(const char* name, Function* replacement) {
    const PFN_vkVoidFunction below = find_command(name);
    if (below) addon_hooks.emplace(addon_hooks.begin(), name, replacement);
    return reinterpret_cast<Function*>(below);
  }

  // Calls tell(Addon&) for each in turn. One that fails is logged, and does not keep the others from their turn.
  template <class Tell>
  void tell_addons(const Tell& tell) noexcept {
    for (const auto& addon : addons) instance.log.guard("a check or record is incomplete", [&] { tell(*addon); });
  }

  // Null if it is not switched on.
  template <class Kind>
  [[nodiscard]] Kind* addon() const {
    for (const auto& candidate : addons) {
      if (auto* found = dynamic_cast<Kind*>(candidate.get())) return found;
    }
    return nullptr;
  }

  Instance& instance;
  VkPhysicalDevice physical;
  VkPhysicalDeviceProperties properties;
  Compiler compiler;
  Validator validator;
  bool uses_pipeline_binaries;
  bool uses_module_identifiers;
  CacheControl cache_control;

  VkDevice handle = VK_NULL_HANDLE;
  const void* dispatch_key = nullptr;
  PFN_vkGetDeviceProcAddr next_command = nullptr;
  PFN_vkVoidFunction (*find_own_hook)(std::string_view name, bool disabled) = nullptr;
  PFN_vkSetDeviceLoaderData set_loader_data = nullptr;  // for dispatchable objects that the layer itself creates
  VkuDeviceDispatchTable next{};                        // never changed once it is filled
  // An add-on may set these in started(). The driver gets them with every graphics and compute pipeline.
  VkPipelineCreateFlags added_pipeline_flags = 0;

  HandleMap<VkShaderModule, ModuleRecord> modules;
  Objects objects;
  HashSet identified_shaders;  // those whose module identifier the application has asked for, if there is no cache
  std::atomic<bool> lacks_identity_notes = false;  // a pipeline came by identifier, and the cache had no note on it
  DeferredCreations deferred;

  std::vector<Hook> addon_hooks;
  std::vector<std::unique_ptr<Addon>> addons;
};

}  // namespace whittle
