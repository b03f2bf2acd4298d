// What a pipeline's create info says, once its chain is taken into account.
#pragma once

#include <vulkan/vulkan.h>

#include "layer/create_infos/chain_copy.h"

namespace whittle {

// A chained VkPipelineCreateFlags2CreateInfo replaces the flags member entirely.
VkPipelineCreateFlags2 effective_flags(const void* next, VkPipelineCreateFlags flags);

// Whether the structure that holds a pipeline's flags can be copied.
bool can_add_flags(const void* next);
// Changes the flags of a copied create info, given its two members, wherever they are. can_add_flags() must hold.
void change_flags(VkPipelineCreateFlags added, VkPipelineCreateFlags removed, VkPipelineCreateFlags& flags,
                  const void*& next, ChainCopy& chains);

// The subsets of state that this create info itself supplies: all four, unless it makes or links libraries.
VkGraphicsPipelineLibraryFlagsEXT supplied_subsets(const VkGraphicsPipelineCreateInfo& info);

}  // namespace whittle
