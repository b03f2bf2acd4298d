// Carries lines, scopes and variables' values through the walk, for a module whose debug information is kept.
#pragma once

#include <unordered_map>

#include "specialize/globals.h"

namespace whittle::optimizer {

class DebugInfo {
 public:
  DebugInfo(Context& context, Globals& globals);

  // Gives the nodes made from now on the location of this step.
  void locate(StepIndex step);
  // The location of a global variable or a function; kNone if it has none.
  Value location_of_global(Id id);

  // Code between these two is marked as inlined at the current location.
  void enter_call();
  void leave_call();
  void start_function();

  // Takes the DebugFunctionDefinition of the function that starts after `head`.
  void define_function(const Instruction& instruction, Value head);
  // Takes any other kDebug step.
  void describe(const Instruction& instruction);
  [[nodiscard]] bool is_declared(Id variable) const { return declarations_[variable] != kNone; }
  // A variable that lives in slots has a new value for the member at `path`.
  void assign(Id variable, Words path, Value value);

 private:
  struct Call {
    Value outer_inlined_at = kNone;
    std::size_t first_hidden = 0;
  };

  Value copy(Offset offset);
  Value line_node(Offset offset);
  Value scope_node(Offset offset);
  Value make_inlined_at(Value like, Operand line, Value scope, Value outer);
  Value extend_inlined_at(Value like, Id chain);

  Context& context_;
  Graph& graph_;
  const Program& program_;
  Globals& globals_;
  Location current_;
  Value inlined_at_ = kNone;
  std::vector<Call> calls_;
  std::unordered_map<Offset, Value> lines_;
  std::unordered_map<std::uint64_t, Value> scopes_;  // by offset and inlined_at_
  SparseTable<Id, Value> declarations_;              // each variable's DebugDeclare
  std::vector<std::pair<Id, Value>> hidden_;         // declarations to restore when a call ends
};

}  // namespace whittle::optimizer
