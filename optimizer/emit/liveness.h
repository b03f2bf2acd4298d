// Marks the nodes that side effects need, in time proportional to their number.
#pragma once

#include "specialize/walker.h"

namespace whittle {

class Liveness {
 public:
  Liveness(Context& context, Walker& walker) : context_(context), graph_(context.graph), walker_(walker) {}

  // Marks `value` and all that it needs. A function needs its effects.
  void keep(Value value);
  // Keeps the debug instructions in functions whose subjects are live. Nothing in a function may be kept after this.
  void keep_possible();

 private:
  void mark(Value value) {
    Node& node = graph_[value];
    if (node.is(Node::kLive)) return;
    node.flags |= Node::kLive;
    work_.push(value);
  }
  bool visit_special(Value value);
  void visit(Value value);
  bool is_in_loop(Value construct);
  bool visit_phi(Value phi);
  void visit_function(Value function);
  void visit_decorations(Id id);

  Context& context_;
  Graph& graph_;
  Walker& walker_;
  Buffer<Value> work_{256};
  std::unordered_multimap<Value, Value> unread_stores_;  // by variable
  std::vector<Value> possible_;
};

}  // namespace whittle
