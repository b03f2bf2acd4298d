// Finds the float arithmetic on which Invariant outputs depend. Another shader, which Whittle may leave alone, has to
// compute the same bits, so that arithmetic must reach the driver as it was written.
#pragma once

#include "analyse/program.h"

namespace whittle::optimizer {

// Gives such instructions and variables Traits::kVerbatim, and keeps the loops and functions that hold them whole.
void mark_invariant_code(Program& program);

}  // namespace whittle::optimizer
