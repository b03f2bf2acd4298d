#pragma once

#include "core/shaders/stage.h"
#include "layer/device/device.h"

namespace whittle {

// Has the driver make a module of the stage's driver_words(), which `info` holds, with the add-ons around the call.
VkResult create_driver_module(Device& device, const Stage& stage, const VkShaderModuleCreateInfo& info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* module);

}  // namespace whittle
