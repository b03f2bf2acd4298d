#pragma once

#include <memory>

#include "layer/device/addon.h"

namespace whittle {

// Records each driver call, reports those that hang or kill the process, and keeps their shaders in quarantine.
std::unique_ptr<Addon> make_recorder(Device& device, const VkDeviceCreateInfo& info);

}  // namespace whittle
