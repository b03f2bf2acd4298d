// Marks the nodes that side effects need, in time proportional to their number. It changes nothing but the marks: what
// else has to be done about a live node is left to the caller, as a finding.
#pragma once

#include <unordered_map>

#include "ir/graph.h"

namespace whittle::optimizer {

class Liveness {
 public:
  struct Finding {
    enum Kind : std::uint8_t {
      kSlotPointer,    // the address of a variable that lives in slots is needed
      kIllegalPhi,     // its type allows no phi
      kIncompletePhi,  // some operands are kNone, for an undefined value
      kMayNameIds,     // it has decorations, whose operands must stay too
    };

    Kind kind;
    Value node;
  };

  Liveness(Graph& graph, const Program& program) : graph_(graph), has_id_decorations_(program.has_id_decorations) {}

  // Marks `value` and all that it needs. A function needs its effects.
  void keep(Value value);
  // Keeps the debug instructions in functions whose subjects are live. Nothing in a function may be kept after this.
  void keep_possible();

  // Leaves out the stores to variables that nothing has read so far, whatever is kept later. Gives whether any
  // is an output.
  bool abandon_unread_stores();

  // In the order in which they were met.
  [[nodiscard]] std::span<const Finding> findings() const { return findings_; }
  [[nodiscard]] std::size_t live_count() const { return live_count_; }
  [[nodiscard]] std::size_t phi_operands() const { return phi_operands_; }

 private:
  void mark(Value value) {
    Node& node = graph_[value];
    if (node.is(Node::kLive)) return;
    node.flags |= Node::kLive;
    work_.push(value);
  }
  bool visit_special(Value value);
  void visit(Value value);
  void visit_function(Value function);

  Graph& graph_;
  bool has_id_decorations_;
  Buffer<Value> work_{256};
  std::unordered_multimap<Value, Value> unread_stores_;  // by variable
  std::vector<Value> possible_;
  std::vector<Finding> findings_;
  std::size_t live_count_ = 0;
  std::size_t phi_operands_ = 0;
};

}  // namespace whittle::optimizer
