// Operations on the bits of one component. Each gives nothing unless every conforming driver gives the same bits,
// and none depends on the host's floating-point environment.
#pragma once

#include <array>
#include <optional>

#include "words/words.h"

namespace whittle::optimizer {

// GLSL.std.450's instructions are numbered from here, after the core opcodes.
inline constexpr Word kGlsl = 0x10000;

struct ScalarOperation {
  Word op = 0;
  unsigned result_bits = 0;
  unsigned operand_bits = 0;                // of the first operand
  std::array<std::uint64_t, 4> operands{};  // zero-extended
};

// The result may have bits set above its width. The first takes operations on integers and booleans alone.
std::optional<std::uint64_t> evaluate_integer(const ScalarOperation& operation);
std::optional<std::uint64_t> evaluate_float(const ScalarOperation& operation);

// Zero or normal: no driver may flush or otherwise alter it.
bool is_ordinary_float(std::uint64_t bits, unsigned width);

}  // namespace whittle::optimizer
