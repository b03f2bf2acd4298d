#pragma once

#include "bench/pipelines/interface.h"
#include "gpu/shader.h"

namespace whittle::bench {

// Creates pipelines for any module with the given interface. Any thread may use it.
class PipelineFactory {
 public:
  // `partner` is make_partner()'s shader; a compute shader has none.
  PipelineFactory(const gpu::Device& device, Interface interface, std::span<const std::uint32_t> partner);

  struct Variant {
    VkShaderModule module = VK_NULL_HANDLE;
    const VkSpecializationInfo* values = nullptr;
  };

  // In one call.
  [[nodiscard]] std::vector<gpu::Owned<VkPipeline>> create(std::span<const Variant> variants, VkPipelineCache cache,
                                                           VkPipelineCreateFlags flags = 0) const;

 private:
  using Stages = std::span<const VkPipelineShaderStageCreateInfo>;

  void create_compute(Stages stages, VkPipelineCache cache, VkPipelineCreateFlags flags, VkPipeline* pipelines) const;
  void create_graphics(Stages stages, VkPipelineCache cache, VkPipelineCreateFlags flags, VkPipeline* pipelines) const;
  void create_layout();
  void create_render_pass();

  const gpu::Device& device_;
  Interface interface_;
  std::vector<gpu::Owned<VkDescriptorSetLayout>> set_layouts_;
  gpu::Owned<VkPipelineLayout> layout_;
  gpu::Owned<VkShaderModule> partner_;
  gpu::Owned<VkRenderPass> render_pass_;
  std::uint32_t colour_attachments_ = 1;
  std::vector<VkVertexInputAttributeDescription> attributes_;
};

}  // namespace whittle::bench
