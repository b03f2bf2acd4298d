// A stage as dumps and incidents describe it; docs/formats.md lists the members.
#pragma once

#include <string>

#include "core/shaders/stage.h"
#include "core/text/json_writer.h"

namespace whittle {

// Into an object that has been begun.
void write_stage_members(JsonWriter& out, const Stage& stage);
void write_stage(JsonWriter& out, const Stage& stage);
std::string stage_json(const Stage& stage);

}  // namespace whittle
