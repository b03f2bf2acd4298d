// The layer's state for one VkDevice.
#pragma once

#include <vulkan/vk_layer.h>

#include <memory>
#include <string>
#include <vector>

#include "loader/addon.h"
#include "loader/handle_map.h"
#include "loader/hook.h"
#include "loader/instance.h"
#include "routes/deferred.h"
#include "stages/hash_set.h"
#include "stages/shader.h"
#include "stages/validator.h"

namespace whittle {

struct ModuleRecord {
  std::shared_ptr<Shader> shader;  // null if the code is not SPIR-V that Whittle can read
  std::string name;

  // Of code alone: a name comes later.
  bool operator==(const ModuleRecord& other) const;
};

// The formats of each subpass's colour attachments; VK_FORMAT_UNDEFINED where unused.
using RenderPassRecord = std::vector<std::vector<VkFormat>>;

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
  Validator validator;
  bool uses_pipeline_binaries;

  VkDevice handle = VK_NULL_HANDLE;
  const void* dispatch_key = nullptr;
  PFN_vkGetDeviceProcAddr next_command = nullptr;
  PFN_vkSetDeviceLoaderData set_loader_data = nullptr;  // for dispatchable objects that the layer itself creates
  VkuDeviceDispatchTable next{};

  HandleMap<VkShaderModule, ModuleRecord> modules;
  HandleMap<VkRenderPass, RenderPassRecord> render_passes;
  HashSet identified_shaders;  // those whose module identifier the application has asked for
  DeferredCreations deferred;

  std::vector<Hook> addon_hooks;
  std::vector<std::unique_ptr<Addon>> addons;
};

// The layer's own hook for a device command, or null.
PFN_vkVoidFunction find_device_hook(std::string_view name, bool disabled);

// What the device's version and enabled features allow in SPIR-V.
Rules device_rules(std::uint32_t api_version, const VkDeviceCreateInfo& info);

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator, VkDevice* handle);
VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator);

}  // namespace whittle
