// Turns each function's control-flow graph into a tree of regions, in time linear in its size and without recursion.
#pragma once

#include "analyse/reader.h"

namespace whittle::optimizer {

void import_functions(Program& program, const Outline& outline);

}  // namespace whittle::optimizer
