// Tells which shader compiler a device has, as the gain of a rewrite differs between them.
#pragma once

#include "layer/device/instance.h"
#include "whittle/optimizer.h"

namespace whittle {

Compiler compiler_of(const Instance& instance, VkPhysicalDevice physical, const VkPhysicalDeviceProperties& properties);

}  // namespace whittle
