// Judging the application's own code. Nothing here owes anything to the optimizer, so it can tell whose fault an
// invalid result is.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/shaders/stage.h"
#include "whittle/validate.h"

namespace whittle {

// The fault is the validator's message, then the failing instruction among its neighbours, a line each.
Verdict judge_in_context(std::span<const std::uint32_t> words, const Rules& rules);

// The same for a stage's original, as given and with the stage's constants in place. The stage must have a shader.
Verdict judge_input(const Rules& rules, const Stage& stage);

// How often the nesting of functions, blocks and instructions is wrong. One scan, far cheaper than validating. It is
// only a cause to validate, since a later SPIR-V may end a block in a new way.
std::size_t count_broken_blocks(std::span<const std::uint32_t> words);

bool ends_block(std::uint32_t opcode);

}  // namespace whittle
