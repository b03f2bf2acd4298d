// Random compute shaders whose results are fully defined: they end, and read nothing uninitialized or out of range.
#pragma once

#include <string>

#include "gpu/shader.h"

namespace whittle::test {

// One workgroup of one invocation runs on each lane of the buffer, so one dispatch tries several inputs.
inline constexpr std::uint32_t kLanes = 8;

struct Program {
  std::string source;             // GLSL
  gpu::Specialization constants;  // some of those that it declares
  gpu::Words data;
};

// `size` is about the number of operations, with every call expanded.
Program generate_program(std::uint64_t seed, std::uint32_t size);

}  // namespace whittle::test
