#include "gpu/compute.h"

namespace gpu {

Owned<VkPipeline> create_compute_pipeline(const Device& device, VkPipelineLayout layout, VkShaderModule module,
                                          const Specialization& specialization) {
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = stage_info(VK_SHADER_STAGE_COMPUTE_BIT, module, specialization.info()),
      .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device.get(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateComputePipelines");
  return device.own(pipeline, vkDestroyPipeline);
}

Words dispatch(const Device& device, const Bindings& bindings, VkPipeline pipeline, std::span<const std::uint32_t> data,
               std::uint32_t groups) {
  const Buffer buffer(device, std::as_bytes(data));
  bindings.set(0, buffer);
  device.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    bindings.bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdDispatch(commands, groups, 1, 1);
  });
  const auto result = buffer.as<std::uint32_t>();
  return {result.begin(), result.end()};
}

Words run_compute(const Device& device, std::span<const std::uint32_t> code, std::span<const std::uint32_t> data,
                  const Specialization& specialization, std::uint32_t groups) {
  const Bindings bindings(device, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
  const auto pipeline =
      create_compute_pipeline(device, bindings.layout(), create_module(device, code).get(), specialization);
  return dispatch(device, bindings, pipeline.get(), data, groups);
}

}  // namespace gpu
