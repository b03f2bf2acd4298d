// Which parts of a VkGraphicsPipelineCreateInfo may be read.
#pragma once

#include "loader/device.h"
#include "stages/stage.h"

namespace whittle {

// The subsets of state that this create info itself supplies: all four, unless it makes or links libraries.
VkGraphicsPipelineLibraryFlagsEXT supplied_subsets(const VkGraphicsPipelineCreateInfo& info);

// Nothing where that is settled only later: by dynamic state, or by another library.
ColourWrites colour_writes(const Device& device, const VkGraphicsPipelineCreateInfo& info);

}  // namespace whittle
