#pragma once

#include <memory>
#include <vector>

#include "layer/device/addon.h"

namespace whittle {

// Those that the settings ask for. Device::instance, physical, properties and rules are set; the handle is not.
std::vector<std::unique_ptr<Addon>> make_addons(Device& device, const VkDeviceCreateInfo& info);

}  // namespace whittle
