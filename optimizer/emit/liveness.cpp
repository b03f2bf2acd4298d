#include "emit/liveness.h"

#include <utility>

namespace whittle {

// What a node needs besides its type, its place and its operands. False if it does not even need those.
[[gnu::always_inline]] inline bool Liveness::visit_special(Value value) {
  switch (graph_[value].op) {
    case spv::OpPhi:
      if (!visit_phi(value)) return false;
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
      context_.plan.keep_in_memory(graph_[value].source);
      return false;
    case kOpNothing:
    case kOpBlock:
    case kOpLoopBody:
    case kOpSwitch:
    case kOpLoop: {
      const Construct& construct = graph_.construct(value);
      for (const Exit& exit : std::span(graph_.exits).subspan(construct.first_exit, construct.exit_count))
        mark(exit.node);
      break;
    }
    default:
      break;
  }
  if (context_.program.has_id_decorations && has_own_decorations(graph_[value].traits))
    visit_decorations(graph_[value].source);
  return true;
}

inline void Liveness::visit(Value value) {
  const Node& node = graph_[value];
  mark(node.type);
  mark(node.parent);
  mark(node.location);
  auto mask = static_cast<std::int32_t>(node.mask);
  for (const Word operand : graph_.operands(value)) {
    if ((mask & 1) != 0) mark(operand);
    mask >>= 1;
  }
}

void Liveness::keep(Value value) {
  mark(value);
  for (; !work_.empty(); ++context_.live_nodes) {
    const Value next = work_.pop();
    if (visit_special(next)) visit(next);
  }
}

bool Liveness::is_in_loop(Value construct) {
  for (; construct != 0 && !graph_[construct].is(Node::kMayRepeat) && graph_[construct].op != kOpLoop;
       construct = graph_[construct].parent) {
    context_.spend(1);
  }
  return construct != 0;
}

bool Liveness::visit_phi(Value phi) {
  const Value type = graph_.type_of(phi);
  if (!graph_.info(type).mergeable && !graph_[phi].is(Node::kSourcePhi)) {
    context_.illegal_phis.insert(graph_[phi].source);
    return false;
  }
  if (std::ranges::find(graph_.operands(phi), 0U) == graph_.operands(phi).end()) return true;
  // Inside a loop, a callee's variable that is not written on every path holds what the last iteration left in it.
  // Mesa's compilers take up to six times as long, and give longer code, if they are told that it is undefined instead.
  const Id source = graph_[phi].source;
  if (context_.plan.is_tunable && source != 0 && context_.program.defining(source).opcode() == spv::OpVariable &&
      is_in_loop(graph_[graph_[phi].parent].parent)) {
    context_.plan.keep_in_memory(source);
  }
  const Value undef = make_undef(graph_, type);
  std::ranges::replace(graph_.operands(phi), 0U, undef);
  return true;
}

void Liveness::visit_function(Value function) {
  const Body& body = graph_.bodies[graph_[function].link];
  for (const Value parameter : body.parameters) mark(parameter);
  for (const Root root : graph_.roots.slice(body.first_root, body.end_root - body.first_root)) {
    const Value variable = root.kind == Root::kIfRead ? graph_[graph_.operand(root.node, 0)].link : 0;
    if (root.kind == Root::kIfPossible) {
      possible_.push_back(root.node);
    } else if (graph_[variable].is(Node::kLive)) {
      mark(root.node);
    } else {
      unread_stores_.emplace(variable, root.node);
    }
  }
}

void Liveness::visit_decorations(Id id) {
  context_.program.for_each_id_in_decorations(id, [&](Id operand) { mark(walker_.global(operand)); });
}

void Liveness::keep_possible() {
  const auto exists = [&](Value value) {
    const Node& node = graph_[value];
    const bool is_free = node.is(Node::kGlobal) && node.op != spv::OpVariable && node.op != spv::OpUntypedVariableKHR &&
                         node.op != spv::OpFunction && node.op != kOpSlotPointer;
    return is_free || node.is(Node::kLive);
  };
  for (const Value value : std::exchange(possible_, {})) {
    const Node& node = graph_[value];
    // Blocks that disappeared do not decide whether it runs, unless they have exits.
    Value parent = node.parent;
    while (!graph_[parent].is(Node::kLive) && graph_[parent].op == kOpNothing && graph_[parent].link == 0)
      parent = graph_[parent].parent;
    bool is_possible = graph_[parent].is(Node::kLive);
    for (std::size_t i = 0; i < node.count; ++i)
      is_possible &= !is_id(node.mask, i) || exists(graph_.operand(value, i));
    if (is_possible) keep(value);
  }
}

}  // namespace whittle
