// A stage as dumps and incidents describe it; docs/formats.md lists the members.
#pragma once

#include <string>

#include "stages/stage.h"

namespace whittle {

// Appends the members of an object, without its braces.
void append_stage_members(std::string& out, const Stage& stage);

}  // namespace whittle
