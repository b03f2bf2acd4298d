#include "gpu/graphics.h"

namespace gpu {

Owned<VkRenderPass> create_render_pass(const Device& device, std::span<const VkAttachmentDescription> attachments,
                                       const VkSubpassDescription& subpass) {
  return device.create(vkCreateRenderPass, vkDestroyRenderPass,
                       {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                        .attachmentCount = count(attachments),
                        .pAttachments = attachments.data(),
                        .subpassCount = 1,
                        .pSubpasses = &subpass});
}

Owned<VkRenderPass> create_render_pass(const Device& device, bool colour, bool depth) {
  std::vector<VkAttachmentDescription> attachments;
  const auto attach = [&](VkFormat format) {
    attachments.push_back({.format = format,
                           .samples = VK_SAMPLE_COUNT_1_BIT,
                           .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                           .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                           .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                           .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
    return count(attachments) - 1;
  };
  const VkAttachmentReference colour_use{colour ? attach(kColourFormat) : VK_ATTACHMENT_UNUSED,
                                         VK_IMAGE_LAYOUT_GENERAL};
  const VkAttachmentReference depth_use{depth ? attach(kDepthFormat) : VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = colour ? 1U : 0U,
                                     .pColorAttachments = &colour_use,
                                     .pDepthStencilAttachment = depth ? &depth_use : nullptr};
  return create_render_pass(device, attachments, subpass);
}

Target::Target(const Device& device, const Image* colour, const Image* depth)
    : extent_((colour != nullptr ? colour : depth)->extent()),
      pass_(create_render_pass(device, colour != nullptr, depth != nullptr)) {
  std::vector<VkImageView> views;
  if (colour != nullptr) {
    views.push_back(colour->view());
    clear_.push_back({.color = {}});
  }
  if (depth != nullptr) {
    views.push_back(depth->view());
    clear_.push_back({.depthStencil = {1, 0}});
  }
  framebuffer_ = device.create(vkCreateFramebuffer, vkDestroyFramebuffer,
                               {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                .renderPass = render_pass(),
                                .attachmentCount = count(views),
                                .pAttachments = views.data(),
                                .width = extent_.width,
                                .height = extent_.height,
                                .layers = 1});
}

void Target::begin(VkCommandBuffer commands) const {
  const VkRenderPassBeginInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = render_pass(),
                                   .framebuffer = framebuffer_.get(),
                                   .renderArea = {{}, extent_},
                                   .clearValueCount = count(clear_),
                                   .pClearValues = clear_.data()};
  vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
  const VkViewport viewport{0, 0, static_cast<float>(extent_.width), static_cast<float>(extent_.height), 0, 1};
  vkCmdSetViewport(commands, 0, 1, &viewport);
  vkCmdSetScissor(commands, 0, 1, &info.renderArea);
}

GraphicsState::GraphicsState(std::span<const VkPipelineShaderStageCreateInfo> shader_stages, VkPipelineLayout layout,
                             VkRenderPass render_pass)
    : stages(shader_stages.begin(), shader_stages.end()),
      info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
           .stageCount = count(stages),
           .pStages = stages.data(),
           .pVertexInputState = &vertex_input,
           .pInputAssemblyState = &assembly,
           .pViewportState = &viewport,
           .pRasterizationState = &rasterization,
           .pMultisampleState = &multisample,
           .pDepthStencilState = &depth,
           .pColorBlendState = &blend,
           .pDynamicState = &dynamic,
           .layout = layout,
           .renderPass = render_pass} {}

Owned<VkPipeline> GraphicsState::create(const Device& device) const {
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device.get(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateGraphicsPipelines");
  return device.own(pipeline, vkDestroyPipeline);
}

}  // namespace gpu
