// Decides which decorations of a result survive a rewrite, and which rewrites they forbid. No other file does.
//
// A copy of an instruction, made by inlining or unrolling, has all its decorations. This file is about the rest: an
// instruction that takes another's place, and one that Whittle makes up, such as the phi of a variable.
#pragma once

#include <array>

#include "words/instruction_view.h"

namespace whittle::optimizer {

// The decorations of a result, as far as the optimizer tells them apart.
enum class Traits : std::uint8_t {
  kPlain = 0,
  kRelaxed = 1U << 0U,
  kNoContraction = 1U << 1U,
  kNonUniform = 1U << 2U,
  kAnnotated = 1U << 3U,   // has any other, listed in Definition::annotations
  kNoFastMath = 1U << 4U,  // made up by Whittle: gets FPFastMathMode None if it touches floats
  kVerbatim = 1U << 5U,    // not a decoration: an Invariant output depends on it; see analyse/invariance.h
};

constexpr Traits operator|(Traits a, Traits b) {
  return static_cast<Traits>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr Traits operator&(Traits a, Traits b) {
  return static_cast<Traits>(static_cast<unsigned>(a) & static_cast<unsigned>(b));
}
constexpr bool has_any(Traits traits, Traits wanted) { return (traits & wanted) != Traits::kPlain; }

struct TraitDecoration {
  Traits trait;
  spv::Decoration decoration;
};

// These have no operands, so the trait says all that there is to say.
inline constexpr auto kTraitDecorations = std::to_array<TraitDecoration>({
    {Traits::kRelaxed, spv::DecorationRelaxedPrecision},
    {Traits::kNoContraction, spv::DecorationNoContraction},
    {Traits::kNonUniform, spv::DecorationNonUniform},
});

constexpr Traits trait_of(Word decoration) {
  const auto* found =
      std::ranges::find(kTraitDecorations, decoration, [](TraitDecoration each) -> Word { return each.decoration; });
  return found != kTraitDecorations.end() ? found->trait : Traits::kAnnotated;
}

// Whether the instruction is written with the decorations that its source has in the input. Equal traits then do not
// mean equal decorations, so it is never shared, and a copy that has this is never seen through.
constexpr bool has_own_decorations(Traits traits) { return has_any(traits, Traits::kAnnotated); }

// Such an instruction is neither folded nor shared, and such a variable stays in memory.
constexpr bool is_verbatim(Traits traits) { return has_any(traits, Traits::kVerbatim); }

// A driver may evaluate a relaxed or otherwise decorated float operation in its own way.
constexpr bool allows_float_folding(Traits traits) { return !has_any(traits, Traits::kRelaxed | Traits::kAnnotated); }

// Whether a rule may merge the instruction into one of its users.
constexpr bool allows_merging(Traits traits) { return traits == Traits::kPlain || traits == Traits::kNoFastMath; }

// NonUniform must be on the very operand of an access, so it has to reach whatever value takes a result's place.
constexpr bool binds_its_replacement(Traits traits) { return has_any(traits, Traits::kNonUniform); }
constexpr bool may_stand_for(Traits replacement, Traits original) {
  return binds_its_replacement(replacement) || !binds_its_replacement(original);
}

// The traits of the instructions that Whittle makes up.
class DecorationRules {
 public:
  constexpr DecorationRules() = default;
  // With FloatControls2, even a phi or an extraction has fast-math flags: the entry point's, unless it is decorated.
  // No value may come under a flag that it was not under in the input, so what is made up gets none.
  constexpr explicit DecorationRules(bool has_fast_math_modes)
      : made_up_(has_fast_math_modes ? Traits::kNoFastMath : Traits::kPlain) {}

  [[nodiscard]] constexpr Traits of_new() const { return made_up_; }
  // It gives the same value as the original, by other means. The phi for a result is one.
  [[nodiscard]] constexpr Traits of_replacement(Traits original) const {
    return (original & (Traits::kRelaxed | Traits::kNonUniform)) | made_up_;
  }
  // It holds a part of the original, or what the original points to. Decorations about memory, such as Aliased and
  // AliasedPointer, do not pass to values: a driver may assume nothing about a pointer that is only a value.
  [[nodiscard]] constexpr Traits of_contents(Traits original) const { return (original & Traits::kRelaxed) | made_up_; }
  // The copy that lets any value stand for one that binds its replacement.
  [[nodiscard]] constexpr Traits of_stand_in() const { return Traits::kNonUniform | made_up_; }

 private:
  Traits made_up_ = Traits::kPlain;
};

// Whether inlining would lose what this decoration says of a parameter that points into `storage_class`.
constexpr bool forbids_inlining(Word decoration, Word storage_class) {
  if (decoration == spv::DecorationVolatile || decoration == spv::DecorationCoherent) return true;
  // Only descriptors can be two variables over one memory. Once inlined, other aliases are the same variable, or
  // values.
  return decoration == spv::DecorationAliased && !is_local_storage(storage_class) &&
         storage_class != spv::StorageClassPhysicalStorageBuffer;
}

}  // namespace whittle::optimizer
