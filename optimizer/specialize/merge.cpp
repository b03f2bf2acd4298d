// The part of Flow that joins the slots of several paths.
#include <utility>

#include "specialize/flow.h"

namespace whittle::optimizer {

Flow::Changes Flow::record(const Scope& scope, bool is_innermost) {
  const std::uint32_t first = changes_.size();
  context_.spend(slots_.mark() - scope.trail);
  slots_.for_each_written(scope.trail, [&](SlotIndex index, const Slot& slot, Value old) {
    // An exit from further in may come to be merged at an inner construct, where the old value is another.
    if ((slot.value != old || !is_innermost) && (scope.callee == kNone || slot.owner != scope.callee)) {
      changes_.push({index, slot.value});
    }
  });
  return {.first = first, .count = changes_.size() - first, .ended = scope.callee};
}

void Flow::apply(Changes changes) {
  for (const Change change : changes_.slice(changes.first, changes.count)) slots_.set(change.slot, change.value);
}

Flow::Changes Flow::merge(Value node, std::span<const Changes> paths) {
  if (paths.size() == 1) return paths[0];
  merged_slots_.clear();
  columns_.clear();
  for (std::size_t path = 0; path < paths.size(); ++path) {
    for (const Change change : changes_.slice(paths[path].first, paths[path].count)) {
      Slot& slot = slots_[change.slot];
      if (slot.column == 0) {
        context_.spend(paths.size());
        slot.column = columns_.size() + 1;
        merged_slots_.push(change.slot);
        Operand* column = columns_.extend(paths.size());
        for (const Changes& each : paths)
          *column++ = each.ended != kNone && each.ended == slot.owner ? kNone : slot.value;
      }
      columns_[slot.column - 1 + path] = change.value;
    }
  }
  const std::uint32_t first = changes_.size();
  for (const SlotIndex index : merged_slots_.all()) {
    Slot& slot = slots_[index];
    changes_.push({index, merge_column(node, slot, columns_.slice(slot.column - 1, paths.size()))});
    slot.column = 0;
  }
  return {.first = first, .count = changes_.size() - first};
}

Value Flow::merge_column(Value node, const Slot& slot, Operands column) {
  Value only = kNone;
  bool has_undefined = false;
  bool differs = false;
  for (const Value value : column) {
    has_undefined |= value == kNone;
    differs |= value != kNone && only != kNone && value != only;
    if (value != kNone) only = value;
  }
  const Value start = graph_[node].op == kOpCase ? graph_[node].parent : node;
  // An undefined value may be taken to equal another, if that one dominates the construct.
  if (!differs && (!has_undefined || only < start || graph_[only].is(Node::kGlobal))) return only;
  if (graph_[node].op == kOpIf) {
    const Value condition = graph_.operand(node, 0);
    const std::size_t on_true = graph_.construct(node).negated ? 1 : 0;
    const auto matches = [&](Value value, spv::Op constant) {
      return value == condition || graph_[value].op == constant;
    };
    if (matches(column[on_true], spv::OpConstantTrue) && matches(column[1 - on_true], spv::OpConstantFalse))
      return condition;
  }
  return add_phi(node, graph_.construct(node).phis, slot, column);
}

Value Flow::add_phi(Value node, Value& list, const Slot& slot, Operands incoming) {
  if (incoming.size() > (kMaxInstructionWords - 3) / 2) throw Overreach{"too many paths meet in one place"};
  const Value phi = graph_.make(
      {.op = spv::OpPhi, .type = slot.type, .operands = incoming, .traits = slot.traits, .source = slot.source},
      Node::kHasResult | (slot.role == Slot::kPhi ? Node::kSourcePhi : 0));
  graph_[phi].parent = node;
  graph_[phi].location = kNone;
  graph_[phi].next = std::exchange(list, phi);
  return phi;
}

}  // namespace whittle::optimizer
