#pragma once

#include <memory>

#include "layer/device/addon.h"

namespace whittle {

// The settings only, skip, disable, replace_dir and dump_dir. Null if none is set.
std::unique_ptr<Addon> make_interventions(Device& device);

}  // namespace whittle
