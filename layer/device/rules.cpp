#include "layer/device/rules.h"

#include "layer/create_infos/chains.h"

namespace whittle {
namespace {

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

Rules with_descriptor_layouts(Rules rules, [[maybe_unused]] const VkuInstanceDispatchTable& commands,
                              [[maybe_unused]] VkPhysicalDevice physical,
                              [[maybe_unused]] const VkDeviceCreateInfo& info) {
#ifdef VK_EXT_descriptor_heap
  const auto* features = find_in_chain<VkPhysicalDeviceDescriptorHeapFeaturesEXT>(info.pNext);
  if (!features || !features->descriptorHeap || !commands.GetPhysicalDeviceProperties2) return rules;
  VkPhysicalDeviceDescriptorHeapTensorPropertiesARM tensors = vku::InitStructHelper();
  VkPhysicalDeviceDescriptorHeapPropertiesEXT heaps =
      vku::InitStructHelper(has_extension(info, VK_ARM_TENSORS_EXTENSION_NAME) ? &tensors : nullptr);
  VkPhysicalDeviceProperties2 properties = vku::InitStructHelper(&heaps);
  commands.GetPhysicalDeviceProperties2(physical, &properties);
  const auto layout = [](VkDeviceSize size, VkDeviceSize alignment) {
    // The validator divides by it.
    return DescriptorLayout{static_cast<std::uint32_t>(size), std::max(static_cast<std::uint32_t>(alignment), 1U)};
  };
  rules.buffer_descriptor = layout(heaps.bufferDescriptorSize, heaps.bufferDescriptorAlignment);
  rules.image_descriptor = layout(heaps.imageDescriptorSize, heaps.imageDescriptorAlignment);
  rules.sampler_descriptor = layout(heaps.samplerDescriptorSize, heaps.samplerDescriptorAlignment);
  rules.tensor_descriptor = layout(tensors.tensorDescriptorSize, tensors.tensorDescriptorAlignment);
#endif
  return rules;
}

}  // namespace whittle
