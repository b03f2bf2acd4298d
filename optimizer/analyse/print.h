// A program's functions as text, for people. %N is an id, and rN a region.
#pragma once

#include <string>

#include "analyse/program.h"

namespace whittle::optimizer {

// The ids are the input's, unless they were so sparse that they have been numbered anew.
std::string print_steps(const Program& program);

}  // namespace whittle::optimizer
