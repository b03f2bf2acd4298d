// Which of a graphics pipeline's pointers the driver must read. The others are ignored, and may point anywhere.
#pragma once

#include <vulkan/vulkan.h>

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace whittle {

// The attachments that a subpass, or a pipeline without a render pass, draws to.
struct Attachments {
  [[nodiscard]] bool has_colour() const;

  std::vector<VkFormat> colour;  // VK_FORMAT_UNDEFINED where unused
  bool depth_or_stencil = false;
};

// Those of a pipeline without a render pass. It must supply the fragment output state.
Attachments rendering_attachments(const VkGraphicsPipelineCreateInfo& info);

// In doubt, as where a linked library decides, a pointer counts as ignored.
class GraphicsState {
 public:
  // `stages` are those that the create info supplies; `subpass` is not used without a render pass.
  GraphicsState(const VkGraphicsPipelineCreateInfo& info, VkShaderStageFlags stages, Attachments subpass);

  // Takes the name of a member of `owner`. Nothing if no rule speaks of it.
  [[nodiscard]] std::optional<bool> is_read(std::string_view member, const void* owner) const;

 private:
  [[nodiscard]] bool is_dynamic(VkDynamicState state) const;
  [[nodiscard]] std::optional<bool> is_state_read(std::string_view member) const;

  VkShaderStageFlags stages_;
  std::span<const VkDynamicState> dynamic_;
  bool dynamic_rendering_;
  bool supplies_state_ = false;
  bool vertex_input_ = false;
  bool pre_rasterization_ = false;
  bool rasterizes_ = false;
  bool fragment_shader_ = false;
  bool fragment_output_ = false;
  Attachments attachments_;
};

}  // namespace whittle
