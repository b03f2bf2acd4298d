// What is said, and saved, when rewritten code cannot be used.
#pragma once

#include <string_view>

#include "core/shaders/stage.h"
#include "layer/diagnostics/log.h"
#include "whittle/validate.h"

namespace whittle {

// Logs an error, and saves the stage's original and rewritten code under the state folder.
void report_own_fault(Log& log, const Rules& rules, const Stage& stage, const char* id, std::string_view what);

}  // namespace whittle
