#pragma once

#include <memory>

#include "loader/addon.h"

namespace whittle {

// The settings only, skip, disable, replace_dir and dump_dir. Null if none is set.
std::unique_ptr<Addon> make_interventions(Device& device);

// The settings validate_input and on_invalid_input.
std::unique_ptr<Addon> make_input_check(Device& device);

// Records each driver call, reports those that hang or kill the process, and keeps their shaders in quarantine.
std::unique_ptr<Addon> make_recorder(Device& device, const VkDeviceCreateInfo& info);

}  // namespace whittle
