// Turns the steps that a walk took into the input's instructions that can be reached.
#pragma once

#include "analyse/program.h"

namespace whittle::optimizer {

// The offsets of all instructions in the blocks that hold one of `walked`, and of their functions' own, in order.
std::vector<std::uint32_t> reached_instructions(const Program& program, std::vector<Offset> walked);

}  // namespace whittle::optimizer
