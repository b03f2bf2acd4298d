#pragma once

#include <memory>

#include "layer/device/addon.h"

namespace whittle {

// The settings validate_input and on_invalid_input.
std::unique_ptr<Addon> make_input_check(Device& device);

}  // namespace whittle
