// Which of a graphics pipeline's pointers the driver must read. The others are ignored, and may point anywhere.
#pragma once

#include <vulkan/vulkan.h>

#include <optional>
#include <span>
#include <string_view>

namespace whittle {

// The attachments that a subpass uses.
struct SubpassUse {
  bool colour = false;
  bool depth_or_stencil = false;
};

// In doubt, as where a linked library decides, a pointer counts as ignored.
class GraphicsState {
 public:
  // `stages` are those that the create info supplies; `subpass` is not used without a render pass.
  GraphicsState(const VkGraphicsPipelineCreateInfo& info, VkShaderStageFlags stages, SubpassUse subpass);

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
  SubpassUse attachments_;
};

}  // namespace whittle
