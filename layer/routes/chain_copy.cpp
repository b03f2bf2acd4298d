#include "routes/chain_copy.h"

#include <cstring>

namespace whittle {
namespace {

template <class... Structures>
std::size_t size_among(VkStructureType type) {
  return ((vku::GetSType<Structures>() == type ? sizeof(Structures) : 0) + ...);
}

// 0 if it is unknown.
std::size_t link_size(VkStructureType type) {
#ifdef VK_EXT_descriptor_heap
  if (const std::size_t size = size_among<VkShaderDescriptorSetAndBindingMappingInfoEXT>(type)) return size;
#endif
  return size_among<
      VkShaderModuleCreateInfo, VkShaderModuleValidationCacheCreateInfoEXT, VkDebugUtilsObjectNameInfoEXT,
      VkPipelineShaderStageRequiredSubgroupSizeCreateInfo, VkPipelineShaderStageModuleIdentifierCreateInfoEXT,
      VkPipelineRobustnessCreateInfo, VkPipelineCreateFlags2CreateInfo, VkPipelineCreationFeedbackCreateInfo,
      VkPipelineLibraryCreateInfoKHR, VkGraphicsPipelineLibraryCreateInfoEXT, VkPipelineRenderingCreateInfo,
      VkRenderingAttachmentLocationInfo, VkRenderingInputAttachmentIndexInfo,
      VkPipelineFragmentShadingRateStateCreateInfoKHR, VkPipelineDiscardRectangleStateCreateInfoEXT,
      VkAttachmentSampleCountInfoAMD, VkPipelineBinaryInfoKHR>(type);
}

}  // namespace

const VkBaseInStructure* ChainCopy::find_obstacle(const void* next, VkStructureType type) {
  for (const auto* link = static_cast<const VkBaseInStructure*>(next); link->sType != type; link = link->pNext) {
    if (link_size(link->sType) == 0) return link;
  }
  return nullptr;
}

void* ChainCopy::copy_up_to(const void*& next, VkStructureType type) {
  // Links are read and written as bytes, since none of them is really a VkBaseInStructure.
  VkBaseInStructure head{};
  const void* link = next;
  void* pointer_to_link = static_cast<void*>(&next);
  for (;;) {
    std::memcpy(&head, link, sizeof head);
    const std::size_t size = link_size(head.sType);
    void* copy = std::memcpy(links_.emplace_front(size).data(), link, size);
    std::memcpy(pointer_to_link, static_cast<const void*>(&copy), sizeof copy);
    if (head.sType == type) return copy;
    link = head.pNext;
    pointer_to_link = static_cast<std::byte*>(copy) + offsetof(VkBaseInStructure, pNext);
  }
}

}  // namespace whittle
