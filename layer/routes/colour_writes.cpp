// Which colour attachments a graphics pipeline writes, for the warning about fragment shaders that write nothing.
// Each state pointer is read only once it is known that the driver must read it too.
#include "layer/routes/colour_writes.h"

#include <vulkan/utility/vk_format_utils.h>

#include "layer/create_infos/pipeline_info.h"

namespace whittle {
namespace {

bool decides_writes_later(VkDynamicState state) {
  return state == VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE || state == VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT ||
         state == VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT;
}

bool reaches_attachments(const VkGraphicsPipelineCreateInfo& info) {
  const VkGraphicsPipelineLibraryFlagsEXT subsets = supplied_subsets(info);
  if (!(subsets & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT)) return false;
  if (const auto* dynamic = info.pDynamicState;
      dynamic &&
      std::ranges::any_of(std::span(dynamic->pDynamicStates, dynamic->dynamicStateCount), decides_writes_later)) {
    return false;
  }
  if (subsets & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT) {
    return info.pRasterizationState && !info.pRasterizationState->rasterizerDiscardEnable;
  }
  // A linked library may discard everything, and then the fragment state here is ignored.
  const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext);
  return !linked || linked->libraryCount == 0;
}

}  // namespace

ColourWrites colour_writes(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  if (!reaches_attachments(info)) return {};
  const Attachments attachments = info.renderPass ? device.objects.subpass_of(info) : rendering_attachments(info);
  if (!attachments.has_colour()) return {};
  const std::vector<VkFormat>& formats = attachments.colour;
  const VkPipelineColorBlendStateCreateInfo* blend = info.pColorBlendState;
  if (!blend || !blend->pAttachments) return {};
  const auto* enables = find_in_chain<VkPipelineColorWriteCreateInfoEXT>(blend->pNext);

  constexpr VkColorComponentFlags kAllComponents = 0xf;
  ColourWrites writes;
  for (std::uint32_t i = 0; i < std::min<std::size_t>({formats.size(), blend->attachmentCount, 32}); ++i) {
    const VkColorComponentFlags mask = blend->pAttachments[i].colorWriteMask & kAllComponents;
    const bool enabled = !enables || i >= enables->attachmentCount || enables->pColorWriteEnables[i];
    if (formats[i] == VK_FORMAT_UNDEFINED || mask == 0 || !enabled) continue;
    writes.any |= 1U << i;
    if (mask == kAllComponents && vkuFormatComponentCount(formats[i]) == 4) writes.all_four_components |= 1U << i;
  }
  return writes;
}

}  // namespace whittle
