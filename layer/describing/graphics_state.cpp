#include "layer/describing/graphics_state.h"

#include <algorithm>
#include <array>
#include <utility>

#include "layer/create_infos/chains.h"
#include "layer/create_infos/pipeline_info.h"

namespace whittle {
namespace {

// Members that are ignored when a state is dynamic.
constexpr auto kReplacedByState = std::to_array<std::pair<std::string_view, VkDynamicState>>({
    {"pViewports", VK_DYNAMIC_STATE_VIEWPORT},
    {"pViewports", VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT},
    {"pScissors", VK_DYNAMIC_STATE_SCISSOR},
    {"pScissors", VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT},
    {"pSampleMask", VK_DYNAMIC_STATE_SAMPLE_MASK_EXT},
    {"pSampleMask", VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT},
    {"pColorWriteEnables", VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT},
    {"pDiscardRectangles", VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT},
    {"pExclusiveScissors", VK_DYNAMIC_STATE_EXCLUSIVE_SCISSOR_NV},
    {"pViewportSwizzles", VK_DYNAMIC_STATE_VIEWPORT_SWIZZLE_NV},
    {"pCustomSampleOrders", VK_DYNAMIC_STATE_VIEWPORT_COARSE_SAMPLE_ORDER_NV},
    {"pShadingRatePalettes", VK_DYNAMIC_STATE_VIEWPORT_SHADING_RATE_PALETTE_NV},
});

}  // namespace

bool Attachments::has_colour() const { return std::ranges::count(colour, VK_FORMAT_UNDEFINED) != std::ssize(colour); }

Attachments rendering_attachments(const VkGraphicsPipelineCreateInfo& info) {
  const auto* rendering = find_in_chain<VkPipelineRenderingCreateInfo>(info.pNext);
  if (!rendering) return {};
  const VkFormat* formats = rendering->pColorAttachmentFormats;
  return {.colour = {formats, formats ? formats + rendering->colorAttachmentCount : nullptr},
          .depth_or_stencil = rendering->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                              rendering->stencilAttachmentFormat != VK_FORMAT_UNDEFINED};
}

GraphicsState::GraphicsState(const VkGraphicsPipelineCreateInfo& info, VkShaderStageFlags stages, Attachments subpass)
    : stages_(stages), dynamic_rendering_(info.renderPass == VK_NULL_HANDLE), attachments_(std::move(subpass)) {
  const VkGraphicsPipelineLibraryFlagsEXT subsets = supplied_subsets(info);
  if (subsets != 0 && info.pDynamicState) {
    dynamic_ = {info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount};
  }
  pre_rasterization_ = subsets & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
  const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext);
  const bool alone = !linked || linked->libraryCount == 0;
  const bool has_vertices = pre_rasterization_ ? stages & VK_SHADER_STAGE_VERTEX_BIT : alone;
  const bool has_fragments = !pre_rasterization_
                                 ? alone
                                 : is_dynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) ||
                                       (info.pRasterizationState && !info.pRasterizationState->rasterizerDiscardEnable);
  vertex_input_ = has_vertices && (subsets & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT);
  fragment_shader_ = has_fragments && (subsets & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
  fragment_output_ = has_fragments && (subsets & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT);
  rasterizes_ = pre_rasterization_ && has_fragments;
  // Without the output state the formats are not known yet, and the depth state must be given.
  if (dynamic_rendering_)
    attachments_ = fragment_output_ ? rendering_attachments(info) : Attachments{.depth_or_stencil = true};
  supplies_state_ = subsets != 0;
}

bool GraphicsState::is_dynamic(VkDynamicState state) const { return std::ranges::count(dynamic_, state) > 0; }

// The members of VkGraphicsPipelineCreateInfo itself.
std::optional<bool> GraphicsState::is_state_read(std::string_view member) const {
  if (member == "pStages") return stages_ != 0;
  if (member == "pVertexInputState") return vertex_input_ && !is_dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
  if (member == "pInputAssemblyState") return vertex_input_;
  if (member == "pTessellationState") return (stages_ & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) != 0;
  if (member == "pViewportState") return rasterizes_;
  if (member == "pRasterizationState") return pre_rasterization_;
  if (member == "pMultisampleState") return fragment_shader_ || fragment_output_;
  if (member == "pDepthStencilState") return fragment_shader_ && attachments_.depth_or_stencil;
  if (member == "pColorBlendState") return fragment_output_ && attachments_.has_colour();
  if (member == "pDynamicState") return supplies_state_;
  return std::nullopt;
}

std::optional<bool> GraphicsState::is_read(std::string_view member, const void* owner) const {
  if (const std::optional<bool> read = is_state_read(member)) return read;
  if (member == "pColorAttachmentFormats" || member == "pColorAttachmentLocations" ||
      member == "pColorAttachmentSamples") {
    return dynamic_rendering_ && fragment_output_;
  }
  if (member == "pColorAttachmentInputIndices" || member.ends_with("InputAttachmentIndex")) {
    return dynamic_rendering_ && fragment_shader_;
  }
  if (member == "pAttachments") {
    return !is_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) || !is_dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT) ||
           (!is_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
            !is_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT));
  }
  if (member == "pDepthClampRange") {
    return !is_dynamic(VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT) &&
           static_cast<const VkPipelineViewportDepthClampControlCreateInfoEXT*>(owner)->depthClampMode ==
               VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT;
  }
  if (member == "sampleLocationsInfo") {
    return !is_dynamic(VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT) &&
           static_cast<const VkPipelineSampleLocationsStateCreateInfoEXT*>(owner)->sampleLocationsEnable;
  }
  if (member == "pViewportWScalings") {
    return !is_dynamic(VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_NV) &&
           static_cast<const VkPipelineViewportWScalingStateCreateInfoNV*>(owner)->viewportWScalingEnable;
  }
  if (member == "pCoverageModulationTable") {
    return !is_dynamic(VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_NV) &&
           static_cast<const VkPipelineCoverageModulationStateCreateInfoNV*>(owner)->coverageModulationTableEnable;
  }
  std::optional<bool> read;
  for (const auto& [name, state] : kReplacedByState) {
    if (name == member) read = read.value_or(true) && !is_dynamic(state);
  }
  return read;
}

}  // namespace whittle
