// Render passes and graphics pipelines that draw triangles with no vertex buffers.
#pragma once

#include <array>

#include "gpu/resources.h"

namespace gpu {

Owned<VkRenderPass> create_render_pass(const Device& device, std::span<const VkAttachmentDescription> attachments,
                                       const VkSubpassDescription& subpass);
Owned<VkRenderPass> create_render_pass(const Device& device, bool colour, bool depth);

// A render pass with its framebuffer. Either image may be null.
class Target {
 public:
  Target(const Device& device, const Image* colour, const Image* depth);

  [[nodiscard]] VkRenderPass render_pass() const { return pass_.get(); }

  // Clears colour to zero and depth to one, and covers the target with the viewport and the scissor.
  void begin(VkCommandBuffer commands) const;

 private:
  VkExtent2D extent_;
  std::vector<VkClearValue> clear_;
  Owned<VkRenderPass> pass_;
  Owned<VkFramebuffer> framebuffer_;
};

// A create info with the state that it points to, all open to change. It cannot move, as it points into itself.
struct GraphicsState {
  GraphicsState(std::span<const VkPipelineShaderStageCreateInfo> shader_stages, VkPipelineLayout layout,
                VkRenderPass render_pass);
  GraphicsState(const GraphicsState&) = delete;
  GraphicsState& operator=(const GraphicsState&) = delete;

  [[nodiscard]] Owned<VkPipeline> create(const Device& device) const;

  std::vector<VkPipelineShaderStageCreateInfo> stages;
  VkPipelineVertexInputStateCreateInfo vertex_input{.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  VkPipelineInputAssemblyStateCreateInfo assembly{.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                  .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
  VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo multisample{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                   .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  VkPipelineDepthStencilStateCreateInfo depth{.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                              .depthTestEnable = VK_TRUE,
                                              .depthWriteEnable = VK_TRUE,
                                              .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
  VkPipelineColorBlendAttachmentState attachment{.colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                                                   VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
  VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                            .attachmentCount = 1,
                                            .pAttachments = &attachment};
  std::array<VkDynamicState, 2> dynamic_states = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  VkPipelineDynamicStateCreateInfo dynamic{.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                           .dynamicStateCount = count(dynamic_states),
                                           .pDynamicStates = dynamic_states.data()};
  VkGraphicsPipelineCreateInfo info;
};

}  // namespace gpu
