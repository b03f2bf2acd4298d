// Variables, pointers, loads and stores.
//
// A Function or Private variable lives in slots, one for each scalar, vector or matrix in it. A pointer into it is a
// kOpSlotPointer node, attached to its first slot. Its operands are the type that it points to, then any indices into
// that slot.
// Where such a variable turns out to be indexed dynamically, or its address is needed, the plan notes that it must
// stay in memory, and the walk is repeated.
#pragma once

#include "specialize/builder.h"
#include "specialize/debug_info.h"
#include "specialize/slots.h"

namespace whittle::optimizer {

class Memory {
 public:
  // `debug` may be null.
  Memory(Context& context, Globals& globals, Builder& builder, Slots& slots, DebugInfo* debug);

  // Binds a variable that has no value yet. One of Function storage belongs to `owner`.
  Value declare(Id id, Owner owner);
  // Unbinds the variables that `owner` has in memory, so that each call gets its own.
  void end_call(Owner owner);
  // Private variables can live in slots only where one walk sees all that happens to them.
  void start_function(BodyIndex body, bool is_whole_invocation);

  Value access_chain(const Instruction& instruction);
  Value load(const Instruction& instruction);
  void store(const Instruction& instruction);
  // Most loads and stores are of one whole slot, and have no memory operands. These give kNone or false for any other.
  Value load_plainly(Value pointer) { return is_plain(pointer) ? slots_[graph_[pointer].first_slot()].value : kNone; }
  bool store_plainly(Value pointer, Value value) {
    if (!is_plain(pointer)) return false;
    set(graph_[pointer].first_slot(), value);
    return true;
  }
  void copy(const Instruction& instruction);
  void initialize(Value variable, Value initializer, bool runs_once);
  // Tells debug information what the variable behind `pointer` holds now.
  void describe_contents(Value pointer);

  // Whether `argument` is a constant, or points to slots that hold one.
  [[nodiscard]] bool holds_constant(Value argument);
  // How often an array in slots has been indexed with a constant.
  [[nodiscard]] std::size_t known_array_indices() const { return known_array_indices_; }

 private:
  Value declare_in_memory(Id id, Owner owner);
  void add_slots(Value type, Value initial, const Slot& pattern);
  void add_members(Value type, Value initial, const Slot& pattern);
  bool is_in_slots(Value pointer, Operands memory_operands);
  // `operands` are the pointee and the indices.
  Value make_slot_pointer(Id variable, SlotIndex slot, Operands operands, std::uint16_t flags);
  [[nodiscard]] Value pointee_of(Value slot_pointer) const { return graph_.operand(slot_pointer, 0); }
  [[nodiscard]] Operands indices_of(Value slot_pointer) const { return graph_.operands(slot_pointer).subspan(1); }
  Value load_from_table(const Instruction& instruction);
  Value chain_in_slots(const Instruction& instruction);
  Value chain_in_memory(const Instruction& instruction, Value base);
  Value read(Value type, SlotIndex& slot);
  void write(Value type, Value value, SlotIndex& slot);
  Value read_members(Value type, SlotIndex& slot);
  void write_members(Value type, Value value, SlotIndex& slot);
  Value read_part(Value whole, Value index, Traits traits);
  Value write_part(Value whole, Operands path, Value part, Traits traits);
  [[nodiscard]] bool is_plain(Value pointer) const {
    return graph_[pointer].is(Node::kOneSlot) && is_whole_invocation_;
  }
  void set(SlotIndex slot, Value value) {
    slots_.set(slot, graph_[value].op == spv::OpUndef ? kNone : value);
    if (debug_ != nullptr) describe_slot(slot);
  }
  void describe_slot(SlotIndex slot);

  Context& context_;
  Graph& graph_;
  DecorationRules rules_;
  Globals& globals_;
  Builder& builder_;
  Slots& slots_;
  DebugInfo* debug_;
  std::vector<std::pair<Owner, Id>> in_memory_;
  Buffer<Operand> members_{64};
  std::unordered_map<Value, Value> tables_;  // by contents
  BodyIndex body_{};
  std::size_t known_array_indices_ = 0;
  bool is_whole_invocation_ = false;
};

}  // namespace whittle::optimizer
