// What is said, and saved, when rewritten code cannot be used.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "loader/device.h"
#include "stages/stage.h"

namespace whittle {

// The validator's message about the application's own code, as given or with the stage's constants in place. It owes
// nothing to the optimizer, so it can tell whose fault an invalid result is.
std::optional<std::string> find_input_fault(const Device& device, const Stage& stage);

// Logs an error, and saves the stage's original and rewritten code under the state folder.
void report_own_fault(Device& device, const Stage& stage, const char* id, std::string_view what);

}  // namespace whittle
