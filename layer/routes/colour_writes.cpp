// Which colour attachments a graphics pipeline writes, for the warning about fragment shaders that write nothing.
// Each state pointer is read only once it is known that the driver must read it too.
#include <vulkan/utility/vk_format_utils.h>

#include <array>

#include "routes/graphics.h"

namespace whittle {
namespace {

template <class Info>
RenderPassRecord colour_formats(const Info& info) {
  RenderPassRecord record;
  for (const auto& subpass : std::span(info.pSubpasses, info.subpassCount)) {
    std::vector<VkFormat>& formats = record.emplace_back();
    for (const auto& reference : std::span(subpass.pColorAttachments, subpass.colorAttachmentCount)) {
      const bool used = reference.attachment < info.attachmentCount;
      formats.push_back(used ? info.pAttachments[reference.attachment].format : VK_FORMAT_UNDEFINED);
    }
  }
  return record;
}

template <class Info, auto kNext>
VKAPI_ATTR VkResult VKAPI_CALL create_render_pass(VkDevice handle, const Info* info,
                                                  const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
  Device& device = Device::of(handle);
  const VkResult result = (device.next.*kNext)(handle, info, allocator, pass);
  if (result == VK_SUCCESS) guarded([&] { device.render_passes.add(*pass, colour_formats(*info)); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_render_pass(VkDevice handle, VkRenderPass pass,
                                               const VkAllocationCallbacks* allocator) {
  Device& device = Device::of(handle);
  device.render_passes.remove(pass);
  device.next.DestroyRenderPass(handle, pass, allocator);
}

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

std::vector<VkFormat> attachment_formats(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  if (info.renderPass != VK_NULL_HANDLE) {
    std::optional<RenderPassRecord> pass = device.render_passes.find(info.renderPass);
    if (!pass || info.subpass >= pass->size()) return {};
    return std::move((*pass)[info.subpass]);
  }
  const auto* rendering = find_in_chain<VkPipelineRenderingCreateInfo>(info.pNext);
  if (!rendering || !rendering->pColorAttachmentFormats) return {};
  return {rendering->pColorAttachmentFormats, rendering->pColorAttachmentFormats + rendering->colorAttachmentCount};
}

}  // namespace

ColourWrites colour_writes(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  if (!reaches_attachments(info)) return {};
  const std::vector<VkFormat> formats = attachment_formats(device, info);
  if (std::ranges::all_of(formats, [](VkFormat format) { return format == VK_FORMAT_UNDEFINED; })) return {};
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

Hooks render_pass_hooks() {
  using Next = VkuDeviceDispatchTable;
  static const std::array hooks = {
      Hook("vkCreateRenderPass", create_render_pass<VkRenderPassCreateInfo, &Next::CreateRenderPass>),
      Hook("vkCreateRenderPass2", create_render_pass<VkRenderPassCreateInfo2, &Next::CreateRenderPass2>),
      Hook("vkCreateRenderPass2KHR", create_render_pass<VkRenderPassCreateInfo2, &Next::CreateRenderPass2KHR>),
      Hook("vkDestroyRenderPass", destroy_render_pass)};
  return hooks;
}

}  // namespace whittle
