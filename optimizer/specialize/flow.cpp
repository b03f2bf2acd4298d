#include "specialize/flow.h"

#include <functional>
#include <utility>

namespace whittle::optimizer {
namespace {

// Each guard that becomes an if nests all that follows it one level deeper.
constexpr std::uint32_t kMaxNestedGuards = 16;

}  // namespace

Flow::Flow(Context& context, Slots& slots) : context_(context), graph_(context.graph), slots_(slots) {
  scopes_.reserve(32);
  pending_.reserve(32);
}

Value Flow::start_function() {
  slots_.undo({});
  slots_.set_scope({});
  graph_.forget_from(kNone);
  graph_.parent = kNone;
  graph_.location = kNone;
  graph_.parent = graph_.tail = graph_.make({.op = kOpNothing}, 0);
  scopes_.assign(1, {.node = graph_.tail});
  reachable_ = true;
  return graph_.tail;
}

Construct& Flow::add_construct(Value node) {
  graph_[node].attach(graph_.constructs.add());
  return graph_.constructs.back();
}

// While a construct is open, its current arm follows it in the list.
Flow::Scope& Flow::open(std::uint16_t op, Operands operands, Offset merge) {
  Scope& scope = scopes_.emplace_back();
  scope.checkpoint = graph_.checkpoint();
  const Value node = graph_.append_unrooted({.op = op, .operands = operands}, 0);
  if (op != kOpBlock && op != kOpLoopBody) add_construct(node).merge = merge;
  slots_.set_scope(slots_.mark());
  scope.node = node;
  scope.outer_parent = std::exchange(graph_.parent, node);
  scope.trail = slots_.mark();
  scope.first_pending = static_cast<std::uint32_t>(pending_.size());
  scope.first_change = changes_.size();
  scope.arm_begin = node + 1;
  return scope;
}

Flow::Scope Flow::pop() {
  const Scope scope = scopes_.back();
  scopes_.pop_back();
  slots_.set_scope(scopes_.back().trail);
  graph_.parent = scope.outer_parent;
  return scope;
}

Value Flow::take_list(Value owner) {
  graph_.tail = owner;
  return std::exchange(graph_[owner].next, kNone);
}

void Flow::abandon() {
  const Scope scope = pop();
  slots_.undo(scope.trail);
  for (; pending_.size() > scope.first_pending; pending_.pop_back()) {
    if (scopes_.has(pending_.back().target)) --scopes_[pending_.back().target].exit_count;
  }
  changes_.truncate(scope.first_change);
  graph_.roll_back(scope.checkpoint);
  reachable_ = true;
}

void Flow::terminate(const Instruction& instruction) {
  graph_.append_effect(instruction, Node::kTerminates);
  reachable_ = false;
  ++dead_ends_;
}

void Flow::exit(ScopeIndex target) {
  const Changes changes = record(scopes_[target], target == innermost());
  pending_.push_back({.node = graph_.append_unrooted({.op = kOpExit}, 0), .target = target, .changes = changes});
  ++scopes_[target].exit_count;
  reachable_ = false;
}

void Flow::bury_pending(const Scope& scope) {
  context_.spend(pending_.size() - scope.first_pending);
  for (PendingExit& exit : std::span(pending_).subspan(scope.first_pending)) exit.guards = kBuried;
}

void Flow::open_if(Value condition, Offset merge) {
  const bool negated = graph_[condition].op == spv::OpLogicalNot;
  const Value node = open(kOpIf, operand_list(negated ? graph_.operand(condition, 0) : condition), merge).node;
  graph_.construct(node).negated = negated;
}

void Flow::make_guard(const Scope& scope, Value arm, bool is_second_arm) {
  graph_[scope.node].op = kOpGuard;
  Construct& guard = graph_.construct(scope.node);
  guard.arms[0] = arm;
  guard.negated = guard.negated != is_second_arm;
  guard.arm_begin = scope.arm_begin;
  guard.arm_end = graph_.end();
  for (std::size_t i = pending_.size(); i > scope.first_pending && pending_[i - 1].node >= scope.arm_begin; --i) {
    context_.spend(1);
    pending_[i - 1].guards = std::min(pending_[i - 1].guards + 1, kBuried);
  }
  reachable_ = true;
}

bool Flow::start_second_arm() {
  Scope& scope = scopes_.back();
  if (reachable_) scope.first_changes = record(scope, true);
  slots_.undo(scope.trail);
  graph_.forget_from(scope.node);
  scope.first_tail = graph_.tail;
  scope.first_arm = take_list(scope.node);
  if (reachable_) {
    scope.arm_begin = graph_.end();
    return true;
  }
  make_guard(scope, scope.first_arm, false);
  pop();
  return false;
}

void Flow::close_if() {
  const Changes second_changes = reachable_ ? record(scopes_.back(), true) : Changes{};
  const Scope scope = pop();
  slots_.undo(scope.trail);
  graph_.forget_from(scope.node);
  const Value second_arm = take_list(scope.node);
  if (reachable_) {
    graph_.construct(scope.node).arms = {scope.first_arm, second_arm};
    bury_pending(scope);
    apply(merge(scope.node, std::array{scope.first_changes, second_changes}));
  } else {
    make_guard(scope, second_arm, true);
    graph_[scope.node].next = scope.first_arm;
    graph_.tail = scope.first_tail;
    apply(scope.first_changes);
  }
  if (pending_.size() == scope.first_pending) changes_.truncate(scope.first_change);
}

ScopeIndex Flow::open_block(Owner callee, bool is_loop_body) {
  open(is_loop_body ? kOpLoopBody : kOpBlock, {}, kNone).callee = callee;
  return innermost();
}

bool Flow::close_block() {
  const ScopeIndex index = innermost();
  if (scopes_.back().exit_count == 0) {
    const Scope scope = pop();
    graph_[scope.node].op = kOpNothing;
    if (reachable_) slots_.keep(scope.trail, scopes_.back().trail, scope.callee);
    return false;
  }
  if (reachable_) exit(index);
  const Scope scope = pop();
  std::size_t guards = 0;
  context_.spend(pending_.size() - scope.first_pending);
  for (const PendingExit& exit : std::span(pending_).subspan(scope.first_pending))
    guards += exit.target == index ? exit.guards : 0;
  const bool is_loop_body = graph_[scope.node].op == kOpLoopBody;
  if (guards == 0 || (!is_loop_body && guards <= kMaxNestedGuards)) {
    dissolve(scope, index);
    return false;
  }
  add_construct(scope.node).arms[0] = take_list(scope.node);
  if (!is_loop_body)
    graph_.set_operands(scope.node, operand_list(make_scalar(graph_, uint_type(graph_, context_.program), 0)), kAllIds);
  close_breakable(scope, index);
  return is_loop_body;
}

// Every exit of the block is at its end, or at the end of a guard.
void Flow::dissolve(const Scope& scope, ScopeIndex index) {
  edges_.clear();
  const auto inside = std::span(pending_).subspan(scope.first_pending);
  std::ranges::copy_if(inside, std::back_inserter(edges_),
                       [&](const PendingExit& exit) { return exit.target == index; });
  pending_.resize(pending_.size() - std::ranges::remove(inside, index, &PendingExit::target).size());
  slots_.undo(scope.trail);
  graph_[scope.node].op = kOpNothing;
  reachable_ = true;
  if (edges_.size() == 1 && edges_[0].guards == 0) {
    graph_[edges_[0].node].op = kOpNothing;
    apply(edges_[0].changes);
  } else {
    graph_.forget_from(std::ranges::min(edges_, {}, &PendingExit::node).node);
    // The block stays the reason why the guards around its exits are live.
    Construct& block = add_construct(scope.node);
    block.first_exit = graph_.exits.end_key();
    block.exit_count = static_cast<std::uint32_t>(edges_.size());
    for (const PendingExit& exit : edges_) graph_.exits.push_back({.node = exit.node, .target = scope.node});
    const Nested nested = nest(graph_[scope.node].next, edges_);
    graph_.tail = nested.last;
    bury_pending(scope);
    apply(*nested.changes);
  }
  if (pending_.size() == scope.first_pending) changes_.truncate(scope.first_change);
}

// Moves what follows a guard into its second arm, so that each exit becomes the end of a list.
Flow::Nested Flow::nest(Value head, std::span<const PendingExit> exits) {
  const auto holds_exit = [&](const Construct& guard) {
    return std::ranges::any_of(
        exits, [&](const PendingExit& exit) { return exit.node >= guard.arm_begin && exit.node < guard.arm_end; });
  };
  Value node = head;
  for (; graph_[node].op != kOpGuard || !holds_exit(graph_.construct(node)); node = graph_[node].next) {
    context_.spend(1);
    if (graph_[node].next != kNone) continue;
    const auto exit = std::ranges::find(exits, node, &PendingExit::node);
    if (exit == exits.end()) return {.last = node};
    graph_[node].op = kOpNothing;
    return {.last = node, .changes = exit->changes};
  }
  const Value arm = graph_.construct(node).arms[0];
  const Value rest = graph_[node].next;
  const Nested first = nest(arm, exits);
  const Nested second = nest(rest, exits);
  Construct& construct = graph_.construct(node);
  if (!second.changes) {
    construct.arms[0] = rest;
    construct.negated = !construct.negated;
    construct.arm_end = construct.arm_begin;
    graph_[node].next = arm;
    return first;
  }
  construct.arms[1] = rest;
  graph_[node].op = kOpIf;
  graph_[node].next = kNone;
  return {.last = node, .changes = merge(node, std::array{*first.changes, *second.changes})};
}

// Closes a construct that is left by branches to its merge block.
void Flow::close_breakable(const Scope& scope, ScopeIndex index) {
  const std::uint16_t op = graph_[scope.node].op;
  const auto passes = [&](const PendingExit& exit) {
    if (exit.target == index || op == kOpLoop) return false;
    const std::uint16_t target = graph_[scopes_[exit.target].node].op;
    return op == kOpLoopBody || target == kOpLoop || target == kOpLoopBody;
  };
  bury_pending(scope);
  edges_.clear();
  const auto inside = std::span(pending_).subspan(scope.first_pending);
  std::ranges::remove_copy_if(inside, std::back_inserter(edges_), passes);
  pending_.resize(pending_.size() - std::ranges::remove_if(inside, std::not_fn(passes)).size());

  slots_.undo(scope.trail);
  const bool runs_once = op == kOpBlock || op == kOpLoopBody;
  graph_.forget_from(runs_once ? std::ranges::min(edges_, {}, &PendingExit::node).node : scope.node);
  Construct& construct = graph_.construct(scope.node);
  construct.first_exit = graph_.exits.end_key();
  construct.exit_count = static_cast<std::uint32_t>(edges_.size());
  paths_.clear();
  for (const PendingExit& edge : edges_) {
    graph_[edge.node].attach(graph_.exits.add(Exit{.node = edge.node, .target = scope.node}));
    paths_.push_back(edge.changes);
  }
  reachable_ = !edges_.empty();
  if (!reachable_) {
    if (op == kOpLoop) graph_.roots.push({scope.node, Root::kAlways});
    ++dead_ends_;
    return;
  }
  apply(merge(scope.node, paths_));
  if (pending_.size() == scope.first_pending) changes_.truncate(scope.first_change);
  resume_crossing_exits(scope.node, edges_, index);
}

void Flow::resume_crossing_exits(Value node, std::span<const PendingExit> edges, ScopeIndex index) {
  std::vector<ScopeIndex> targets;
  bool has_own_exits = false;
  for (const PendingExit& edge : edges) {
    has_own_exits |= edge.target == index;
    if (edge.target == index) continue;
    --scopes_[edge.target].exit_count;
    if (std::ranges::find(targets, edge.target) == targets.end()) targets.push_back(edge.target);
  }
  for (const ScopeIndex target : targets) {
    if (!has_own_exits && target == targets.back()) {
      exit(target);
      return;
    }
    const Slot flag{.type = bool_type(graph_, context_.program)};
    context_.spend(edges.size());
    columns_.clear();
    for (const PendingExit& edge : edges) columns_.push(make_scalar(graph_, flag.type, edge.target == target ? 1 : 0));
    open_if(add_phi(node, graph_.construct(node).phis, flag, columns_.all()), kNone);
    exit(target);
    start_second_arm();
  }
}

ScopeIndex Flow::open_switch(Value selector, Offset merge) {
  open(kOpSwitch, operand_list(selector), merge);
  reachable_ = false;
  return innermost();
}

void Flow::open_case(Words literals, bool is_default) {
  Scope& scope = scopes_.back();
  const Changes fallen = reachable_ ? record(scope, true) : Changes{};
  slots_.undo(scope.trail);
  graph_.forget_from(scope.node);
  graph_.parent = scope.node;
  columns_.clear();
  std::ranges::transform(literals, columns_.extend(literals.size()), literal);
  const Value node = graph_.make({.op = kOpCase, .operands = columns_.all(), .mask = kNoIds}, 0);
  Construct& construct = add_construct(node);
  construct.is_default = is_default;
  construct.is_fallen_into = reachable_;
  if (scope.last_case != kNone) {
    graph_.construct(scope.last_case).arms[0] = std::exchange(graph_[scope.last_case].next, node);
  } else {
    graph_.construct(scope.node).arms[0] = node;
  }
  scope.last_case = graph_.tail = node;
  if (reachable_) apply(merge(node, std::array{Changes{}, fallen}));
  reachable_ = true;
}

void Flow::close_switch() {
  const ScopeIndex index = innermost();
  const Scope scope = pop();
  graph_.construct(scope.last_case).arms[0] = take_list(scope.last_case);
  graph_.tail = scope.node;
  close_breakable(scope, index);
}

ScopeIndex Flow::open_loop(Offset merge, std::span<const SlotIndex> carried) {
  const Value node = open(kOpLoop, {}, merge).node;
  context_.spend(carried.size());
  for (const SlotIndex index : carried) {
    const std::array incoming = operand_list(slots_[index].value, kNone);
    slots_.set(index, add_phi(node, graph_.construct(node).loop_phis, slots_[index], incoming));
  }
  return innermost();
}

void Flow::close_loop(std::span<const SlotIndex> carried) {
  const ScopeIndex index = innermost();
  const Scope scope = pop();
  Value phi = graph_.construct(scope.node).loop_phis;
  for (std::size_t i = carried.size(); i-- > 0; phi = graph_[phi].next) {
    const Value entry = graph_.operand(phi, 0);
    const Value again = slots_[carried[i]].value;
    graph_.set_operand(phi, 1, again);
    if (entry == kNone || (again != phi && again != entry)) continue;
    if (!graph_[entry].is(Node::kGlobal) && !may_stand_for(graph_[entry].traits, graph_[phi].traits)) continue;
    graph_[phi].op = kOpSameAs;
    graph_[phi].count = 1;
    graph_[phi].parent = kNone;
  }
  graph_.construct(scope.node).arms[0] = take_list(scope.node);
  close_breakable(scope, index);
}

}  // namespace whittle::optimizer
