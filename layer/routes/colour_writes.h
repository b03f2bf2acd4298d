#pragma once

#include "core/shaders/stage.h"
#include "layer/device/device.h"

namespace whittle {

// Nothing where that is settled only later: by dynamic state, or by another library.
ColourWrites colour_writes(const Device& device, const VkGraphicsPipelineCreateInfo& info);

}  // namespace whittle
