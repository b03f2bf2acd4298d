// A variable that few of many paths write costs a store on each of those in memory, but an operand on every path as a
// phi, and a driver turns each operand back into a store. With many such variables that is quadratic.
#pragma once

#include "ir/contents.h"
#include "specialize/plan.h"

namespace whittle::optimizer {

// Keeps such variables in memory in the next walk, if their phis are a large part of the contents.
void avoid_wide_phis(const Contents& contents, Plan& plan);

}  // namespace whittle::optimizer
