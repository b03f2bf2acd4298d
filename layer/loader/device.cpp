#include "loader/device.h"

#include <algorithm>

#include "loader/dispatch_map.h"
#include "loader/link.h"

namespace whittle {
namespace {

VkPhysicalDeviceProperties properties_of(const Instance& instance, VkPhysicalDevice physical) {
  VkPhysicalDeviceProperties properties{};
  instance.next.GetPhysicalDeviceProperties(physical, &properties);
  return properties;
}

// Whether the chain has that structure with that feature on.
template <class Features>
bool enables(const VkDeviceCreateInfo& info, VkBool32 Features::* feature) {
  const auto* features = find_in_chain<Features>(info.pNext);
  return features && features->*feature;
}

spv_target_env environment_for(std::uint32_t api_version, const VkDeviceCreateInfo& info) {
  switch (VK_API_VERSION_MINOR(api_version)) {
    case 0:
      return SPV_ENV_VULKAN_1_0;
    case 1:
      return has_extension(info, VK_KHR_SPIRV_1_4_EXTENSION_NAME) ? SPV_ENV_VULKAN_1_1_SPIRV_1_4 : SPV_ENV_VULKAN_1_1;
    case 2:
      return SPV_ENV_VULKAN_1_2;
    case 3:
      return SPV_ENV_VULKAN_1_3;
    default:
      return SPV_ENV_VULKAN_1_4;
  }
}

}  // namespace

Rules device_rules(std::uint32_t api_version, const VkDeviceCreateInfo& info) {
  using Features12 = VkPhysicalDeviceVulkan12Features;
  return {
      .environment = environment_for(api_version, info),
      .relaxed_block_layout =
          api_version >= VK_API_VERSION_1_1 || has_extension(info, VK_KHR_RELAXED_BLOCK_LAYOUT_EXTENSION_NAME),
      .uniform_buffer_standard_layout =
          enables(info, &Features12::uniformBufferStandardLayout) ||
          enables(info, &VkPhysicalDeviceUniformBufferStandardLayoutFeatures::uniformBufferStandardLayout),
      .scalar_block_layout = enables(info, &Features12::scalarBlockLayout) ||
                             enables(info, &VkPhysicalDeviceScalarBlockLayoutFeatures::scalarBlockLayout),
      .workgroup_scalar_block_layout = enables(
          info,
          &VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR::workgroupMemoryExplicitLayoutScalarBlockLayout),
      .local_size_id = enables(info, &VkPhysicalDeviceVulkan13Features::maintenance4) ||
                       enables(info, &VkPhysicalDeviceMaintenance4Features::maintenance4),
      .offset_texture_operand = enables(info, &VkPhysicalDeviceMaintenance8FeaturesKHR::maintenance8),
#ifdef VK_KHR_maintenance9
      .any_width_bit_operations = enables(info, &VkPhysicalDeviceMaintenance9FeaturesKHR::maintenance9),
#else
      // These headers predate the feature's structure; nobody enables the extension without it.
      .any_width_bit_operations = has_extension(info, "VK_KHR_maintenance9"),
#endif
  };
}

bool ModuleRecord::operator==(const ModuleRecord& other) const {
  return shader && other.shader && std::ranges::equal(shader->words(), other.shader->words());
}

Device::Device(Instance& owner, VkPhysicalDevice physical_device, const VkDeviceCreateInfo& info)
    : instance(owner),
      physical(physical_device),
      properties(properties_of(owner, physical_device)),
      validator(with_descriptor_layouts(device_rules(std::min(owner.api_version, properties.apiVersion), info),
                                        owner.next, physical_device, info)),
      uses_pipeline_binaries(enables(info, &VkPhysicalDevicePipelineBinaryFeaturesKHR::pipelineBinaries)) {}

Device& Device::of(const void* handle) { return *DispatchMap<Device>::get().find(handle); }

PFN_vkVoidFunction Device::find_command(const char* name) const {
  const auto added = std::ranges::find(addon_hooks, std::string_view(name), &Hook::name);
  if (added != addon_hooks.end()) return added->function;
  const PFN_vkVoidFunction below = next_command(handle, name);
  const PFN_vkVoidFunction own = below ? find_device_hook(name, instance.disabled) : nullptr;
  return own ? own : below;
}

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
  device->next_command = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link->u.pLayerInfo->pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;

  VkDeviceCreateInfo configured = *info;
  if (!instance.disabled) guarded([&] { device->addons = make_addons(*device, *info); });
  for (const auto& addon : device->addons) guarded([&] { addon->configure(configured); });
  const VkResult result = create(physical, &configured, allocator, handle);
  if (result != VK_SUCCESS) return result;

  device->handle = *handle;
  vkuInitDeviceDispatchTable(*handle, &device->next, device->next_command);
  DispatchMap<Device>::get().add(node);
  for (const auto& addon : device->addons) guarded([&] { addon->started(); });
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
