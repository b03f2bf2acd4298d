// Puts back a load of a per-sample input: see analyse/sample_shading.h. `member` is as in PerSampleInput.
#pragma once

#include "specialize/context.h"

namespace whittle::optimizer {

// Whether live code names it.
bool is_read(Context& context, Value variable, Word member);

// Gives a new load at the start of the function.
Value prepend_load(Context& context, Value function, Value variable, Word member);

}  // namespace whittle::optimizer
