// Which parts of a fragment shader's colour output a write covers.
#pragma once

#include <optional>

#include "words/words.h"

namespace whittle::optimizer {

// A bit for each component of a vector. Any other output has all bits: a write to any part of it counts as whole.
using Components = std::uint8_t;
inline constexpr Components kWhole = 0xff;
inline constexpr Word kMaxComponents = 4;

constexpr Components components_of_vector(Word length) {
  return length <= kMaxComponents ? static_cast<Components>(low_bits(length)) : kWhole;
}

// What a pointer one level into `output` covers; nothing if that is a component, but not known which.
constexpr std::optional<Components> components_at(Components output, std::optional<std::uint64_t> index) {
  if (output == kWhole) return kWhole;
  if (!index) return std::nullopt;
  return *index < kMaxComponents ? static_cast<Components>(1U << *index) : Components{0};
}

constexpr bool covers(Components written, Components output) { return (output & ~written) == 0; }

}  // namespace whittle::optimizer
