#include "ir/liveness.h"

#include <utility>

namespace whittle::optimizer {

// What a node needs besides its type, its place and its operands. False if it does not even need those.
[[gnu::always_inline]] inline bool Liveness::visit_special(Value value) {
  const Node& node = graph_[value];
  switch (node.op) {
    case spv::OpPhi:
      phi_operands_ += node.count;
      if (!graph_.info(node.type).mergeable && !node.is(Node::kSourcePhi)) {
        findings_.push_back({Finding::kIllegalPhi, value});
        return false;
      }
      if (std::ranges::any_of(graph_.operands(value), [](Operand operand) { return operand == kNone; }))
        findings_.push_back({Finding::kIncompletePhi, value});
      break;
    case spv::OpFunction:
      visit_function(value);
      break;
    case spv::OpVariable:
    case spv::OpUntypedVariableKHR: {
      const auto [first, last] = unread_stores_.equal_range(value);
      std::for_each(first, last, [&](const auto& store) { mark(store.second); });
      break;
    }
    case kOpSlotPointer:
      findings_.push_back({Finding::kSlotPointer, value});
      return false;
    case kOpNothing:
    case kOpBlock:
    case kOpLoopBody:
    case kOpSwitch:
    case kOpLoop:
      if (!node.has_construct()) break;
      for (const Exit& exit : graph_.exits_of(graph_.construct(value))) mark(exit.node);
      break;
    default:
      break;
  }
  if (has_id_decorations_ && has_own_decorations(node.traits)) findings_.push_back({Finding::kMayNameIds, value});
  return true;
}

inline void Liveness::visit(Value value) {
  const Node& node = graph_[value];
  mark(node.type);
  mark(node.parent);
  mark(node.location);
  graph_.for_each_value_in(value, [&](Value operand) { mark(operand); });
}

void Liveness::keep(Value value) {
  mark(value);
  for (; !work_.empty(); ++live_count_) {
    const Value next = work_.pop();
    if (visit_special(next)) visit(next);
  }
}

void Liveness::visit_function(Value function) {
  const Body& body = graph_.body_of(function);
  for (const Value parameter : body.parameters) mark(parameter);
  for (const Root root : graph_.roots_of(body)) {
    const Value variable = root.kind == Root::kIfRead ? graph_[graph_.operand(root.node, 0)].variable() : kNone;
    if (root.kind == Root::kIfPossible) {
      possible_.push_back(root.node);
    } else if (graph_[variable].is(Node::kLive)) {
      mark(root.node);
    } else {
      unread_stores_.emplace(variable, root.node);
    }
  }
}

bool Liveness::abandon_unread_stores() {
  return std::ranges::any_of(std::exchange(unread_stores_, {}), [&](const auto& store) {
    return !graph_[store.first].is(Node::kLive) && graph_.storage_class_of(store.first) == spv::StorageClassOutput;
  });
}

void Liveness::keep_possible() {
  const auto exists = [&](Value value) {
    const Node& node = graph_[value];
    const bool is_free =
        node.is(Node::kGlobal) && !is_variable(node.op) && node.op != spv::OpFunction && node.op != kOpSlotPointer;
    return is_free || node.is(Node::kLive);
  };
  for (const Value value : std::exchange(possible_, {})) {
    // Blocks that disappeared do not decide whether it runs, unless they have exits.
    Value parent = graph_[value].parent;
    while (!graph_[parent].is(Node::kLive) && graph_[parent].op == kOpNothing && !graph_[parent].has_construct())
      parent = graph_[parent].parent;
    bool is_possible = graph_[parent].is(Node::kLive);
    graph_.for_each_value_in(value, [&](Value operand) { is_possible &= exists(operand); });
    if (is_possible) keep(value);
  }
}

}  // namespace whittle::optimizer
