// Puts the output together, section by section.
#pragma once

#include "ir/contents.h"

namespace whittle::optimizer {

// Throws Overreach if the module would break one of SPIR-V's limits.
std::vector<Word> write_module(const Contents& contents, bool keeps_names);

}  // namespace whittle::optimizer
