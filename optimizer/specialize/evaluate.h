// Evaluates an instruction whose operands are all constants.
#pragma once

#include "ir/constants.h"

namespace whittle::optimizer {

// Gives a constant, or kNone if the result is undefined, may differ between drivers, or is of a type that has no
// constants. An OpExtInst must be of GLSL.std.450. Never appends to the tree.
Value evaluate(Graph& graph, const Instruction& instruction);

}  // namespace whittle::optimizer
