// One specialization from end to end: walks until the plan settles, then writes the output.
#pragma once

#include "analyse/program.h"

namespace whittle::optimizer {

// Throws a Refusal.
Result specialize(const Program& program, const Options& options);

}  // namespace whittle::optimizer
