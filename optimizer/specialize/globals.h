// Brings types, constants and global variables into the graph on first use, with specialization constants frozen.
#pragma once

#include "specialize/context.h"

namespace whittle::optimizer {

class Globals {
 public:
  explicit Globals(Context& context);

  // Binds `id` and all that it needs, without recursion. Refuses an id that is defined inside a function.
  Value resolve(Id id) {
    if (program_.definition(id).is(Definition::kInFunction)) refuse_id(id, "is used where it has no value");
    const Value known = context_.bindings[id];
    return known != kNone ? known : bind_with_needs(id);
  }
  std::vector<Operand> resolve_all(Words operands, IdMask mask);
  // A variable in memory, for any storage class.
  Value make_variable(Id id, const Instruction& instruction);

 private:
  Value bind_with_needs(Id id);
  bool try_to_bind(Id id);
  bool push_missing(Id id);
  bool push_ids_in_decorations(Id id);
  [[nodiscard]] bool is_open_pointer(Value type) const;
  Value open_pointer(Id id, InstructionView source);
  bool try_to_complete_pointer(Id id);
  Value make(const Instruction& instruction);
  Value make_spec_scalar(Id id, Instruction instruction);
  Value make_composite(Instruction instruction);
  Value make_operation(const Instruction& instruction);
  [[nodiscard]] bool is_read_only(Id id, Value type, Word storage_class) const;

  Context& context_;
  Graph& graph_;
  const Program& program_;
  std::vector<SpecValue> values_;  // sorted by id
  Buffer<Id> stack_{32};
  std::vector<Id> open_pointers_;  // forward-declared, and perhaps still without their pointee
  Buffer<Operand> operands_{32};
};

}  // namespace whittle::optimizer
