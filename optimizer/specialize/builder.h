// Appends pure instructions, folding them as they come. Every rule gives bits that the instruction that it replaces
// could give, and does a bounded amount of work.
#pragma once

#include "specialize/context.h"

namespace whittle::optimizer {

class Builder {
 public:
  explicit Builder(Context& context)
      : graph_(context.graph),
        rules_(context.program.decoration_rules),
        folds_(context.plan.allows(Transformation::kFold)),
        shares_(context.plan.allows(Transformation::kShare)) {}

  // An OpExtInst must be of GLSL.std.450.
  Value build(const Instruction& instruction);
  // Shares without folding.
  Value add(const Instruction& instruction) {
    return shares_ && !has_own_decorations(instruction.traits) ? graph_.share(instruction) : graph_.append(instruction);
  }

  // `traits` are those of the variable or the instruction that this is a step of.
  Value extract(Value composite, Word index, Traits traits = {});
  Value insert(Value object, Value composite, Word index, Traits traits);
  Value logical_not(Value condition);
  // `value`, or a decorated copy of it, to take the place of a result with these traits.
  Value stand_in(Value value, Traits original);

 private:
  // One component of a vector: either a scalar, or a component of another vector.
  struct Lane {
    static constexpr Word kScalar = ~Word{0};

    Value value = kNone;
    Word index = kScalar;

    bool operator==(const Lane&) const = default;
  };
  using Lanes = std::array<Lane, 4>;

  // Each rule gives kNone where it does not apply.

  // algebra.cpp
  Value simplify(const Instruction& instruction);
  Value simplify_binary(const Instruction& instruction);
  Value build_with_zero(const Instruction& instruction, std::size_t operand);
  Value simplify_same_operands(const Instruction& instruction);
  Value simplify_with_constant(const Instruction& instruction, Value variable, Value constant, bool constant_is_first);
  Value combine_constants(const Instruction& instruction, Value variable, Value constant);
  Value compare_choice(const Instruction& instruction, Value variable, Value constant);
  Value simplify_select(const Instruction& instruction);
  Value simplify_bitcast(const Instruction& instruction);
  Value simplify_dynamic_index(const Instruction& instruction);
  Value add_with_operands(const Instruction& instruction, Operands operands);
  // Builds `op` in place of `original`.
  Value rebuild(const Instruction& original, Word op, Operands operands, IdMask mask = kAllIds);
  [[nodiscard]] Value if_of_type(Value value, Value type) const {
    return graph_.type_of(value) == type ? value : kNone;
  }

  // composites.cpp
  Lane trace(Value vector, Word index);
  // A scalar that was extracted from a vector, as a component of that vector. Any other lane stays as it is.
  [[nodiscard]] Lane in_vector(Lane lane) const;
  // The vector that the first lanes make up whole, or else the first lane if it is a scalar.
  [[nodiscard]] Value leading_part(std::span<const Lane> lanes) const;
  Value assemble(const Instruction& original, Lanes lanes);
  Value simplify_extract(const Instruction& instruction);
  Value simplify_insert(const Instruction& instruction);
  Value simplify_shuffle(const Instruction& instruction);
  Value simplify_construct(const Instruction& instruction);
  Value simplify_vector_construct(const Instruction& instruction);
  // The first operand, if the operands are the members of one composite, in order.
  [[nodiscard]] Value composite_taken_apart(const Instruction& instruction) const;

  Graph& graph_;
  DecorationRules rules_;
  bool folds_;
  bool shares_;
};

}  // namespace whittle::optimizer
