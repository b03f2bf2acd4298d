// What each operation gives by the specification, computed with the host's arithmetic and none of the optimizer's.
#pragma once

#include "operations.h"

namespace whittle::test {

// A float counts only if it is the exact result, with the right sign.
bool is_right(const Instance& instance, const Operands& operands, std::uint64_t result_bits);

}  // namespace whittle::test
