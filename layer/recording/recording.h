#pragma once

#include <memory>

#include "layer/device/addon.h"

namespace whittle {

// The setting `record`: appends each creation call, with all that it is made from, to a recording. Null without it.
std::unique_ptr<Addon> make_recording(Device& device, const VkDeviceCreateInfo& info);

}  // namespace whittle
