#include "layer/create_infos/pipeline_info.h"

#include "layer/create_infos/chains.h"

namespace whittle {

VkPipelineCreateFlags2 effective_flags(const void* next, VkPipelineCreateFlags flags) {
  const auto* flags2 = find_in_chain<VkPipelineCreateFlags2CreateInfo>(next);
  return flags2 ? flags2->flags : flags;
}

bool can_add_flags(const void* next) {
  return !find_in_chain<VkPipelineCreateFlags2CreateInfo>(next) ||
         ChainCopy::reaches<VkPipelineCreateFlags2CreateInfo>(next);
}

void change_flags(VkPipelineCreateFlags added, VkPipelineCreateFlags removed, VkPipelineCreateFlags& flags,
                  const void*& next, ChainCopy& chains) {
  if (find_in_chain<VkPipelineCreateFlags2CreateInfo>(next)) {
    VkPipelineCreateFlags2& longer = chains.own<VkPipelineCreateFlags2CreateInfo>(next).flags;
    longer = (longer | added) & ~VkPipelineCreateFlags2{removed};
  } else {
    flags = (flags | added) & ~removed;
  }
}

VkGraphicsPipelineLibraryFlagsEXT supplied_subsets(const VkGraphicsPipelineCreateInfo& info) {
  if (const auto* library = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(info.pNext)) return library->flags;
  const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext);
  if ((effective_flags(info.pNext, info.flags) & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR) ||
      (linked && linked->libraryCount > 0)) {
    return 0;
  }
  return VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
         VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
         VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
         VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
}

}  // namespace whittle
