// Fills random control-flow graphs with integer code, as a compute shader whose result is fully defined.
#pragma once

#include <string>

#include "../random/random.h"

namespace whittle::test::control_flow {

inline constexpr std::size_t kDataWords = 16;
// Their ids count from 0. The first half are booleans.
inline constexpr std::uint32_t kSpecConstants = 4;

// SPIR-V assembly. Each block folds a value into data[0], so a wrong path shows as well as a wrong value.
std::string generate_program(Random& random);

}  // namespace whittle::test::control_flow
