// A stage as dumps and incidents describe it; docs/formats.md lists the members.
#pragma once

#include <string>

#include "core/shaders/stage.h"

namespace whittle {

// Appends the members of an object, without its braces.
void append_stage_members(std::string& out, const Stage& stage);
// Appends the whole object, and a comma.
void append_stage_object(std::string& out, const Stage& stage);

// Ends an array or object whose items were each written with a comma after them.
void close_list(std::string& out, char bracket);

}  // namespace whittle
