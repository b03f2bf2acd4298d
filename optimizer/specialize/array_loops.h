// Turns a store, copy or initializer of a bulky array into a loop over its elements.
//
// A driver can keep a local array in registers if every index is known, and can read a copy from its original if
// nothing changes it. A loop would spoil both. So local arrays get one only after a walk has shown that neither holds.
#pragma once

#include "specialize/flow.h"
#include "specialize/memory.h"

namespace whittle::optimizer {

class ArrayLoops {
 public:
  ArrayLoops(Context& context, Builder& builder, Slots& slots, Memory& memory, Flow& flow)
      : context_(context), graph_(context.graph), builder_(builder), slots_(slots), memory_(memory), flow_(flow) {}

  // These give false if the instruction is to stay as it is.
  bool store(Value target, Value value) { return graph_.info_of(value).is_bulky && store_bulky(target, value); }
  bool copy(Value target, Value source);

  // At the start of the only entry point: the loops for the initializers of Private variables.
  void initialize_private_arrays(Globals& globals);

  // After liveness: notes in the plan which local arrays the next walk may loop over.
  void learn_from_walk();

 private:
  bool store_bulky(Value target, Value value);
  [[nodiscard]] bool is_repetitive(Value constant);
  [[nodiscard]] bool is_unchanged_since(Value load) const;
  [[nodiscard]] bool may_index(Value pointer);
  [[nodiscard]] bool is_local(Value pointer) const;
  [[nodiscard]] Id variable_of(Value pointer) const { return graph_[graph_[pointer].variable()].source; }
  [[nodiscard]] Value pointee_of(Value pointer) const { return graph_.info_of(pointer).element; }

  // `source` is a pointer or a repetitive constant.
  void transfer(Value target, Value source);
  void transfer_in_loop(Value target, Value source);
  Value part_of(Value whole, Value index, Word member);

  Context& context_;
  Graph& graph_;
  Builder& builder_;
  Slots& slots_;
  Memory& memory_;
  Flow& flow_;
  bool has_met_local_array_ = false;
};

}  // namespace whittle::optimizer
