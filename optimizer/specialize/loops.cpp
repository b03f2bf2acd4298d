// The part of Walker that follows loops.
//
// A loop is first walked as a block, with the values that it is entered with. If the back edge is not reached, the
// loop is gone. If it is, and the loop's test was known, the body is walked again: that is unrolling. Otherwise, or
// when the budget runs out, all is taken back and the loop stays, with a phi for each slot that was seen to change.
// Slots that do not change keep their constants, so the walk is repeated until no further slot turns out to.
#include <utility>

#include "specialize/walker.h"

namespace whittle::optimizer {
namespace {

constexpr std::uint32_t kMaxIterations = 256;
constexpr std::size_t kMaxUnrollingWork = 16'000;
// The nodes that the iterations after the first may leave. A driver unrolls a loop faster than it reads the copies,
// whatever the loop's hint says, unless the copies let arrays become values or branches go.
constexpr std::uint32_t kNodesIfUseful = 128;
constexpr std::uint32_t kNodesOtherwise = 32;

// Each conditional break or return adds blocks, and an operand to every phi at its target.
constexpr std::size_t kMaxUnrolledDepartures = 24;

// Each further walk of a loop walks all the loops inside it once more. So that this stays linear, a loop inside this
// many others is not tried as a block, and the variables that it changes stay in memory.
constexpr std::size_t kMaxTriedNesting = 12;

// A chain of assignments can show one more changing slot in each walk; after this many, all are carried.
constexpr std::uint32_t kMaxOptimisticWalks = 8;

// mix() is nearly linear, so in a sum of its results the changes of two slots would often cancel.
constexpr std::uint64_t scramble(std::uint64_t hash) {
  hash = mix(0, hash ^ hash >> 32U);
  return hash ^ hash >> 29U;
}

}  // namespace

void Walker::assume_loop_stays(StepIndex step, LoopFacts& facts) {
  facts.stays = true;
  // A loop that is its own continue target has an empty body before its phis.
  step += program_.steps[step + 1].kind == StepKind::kArmEnd ? 2 : 1;
  for (; program_.steps[step].kind == StepKind::kPhi; ++step)
    facts.carried.push_back(phi_slot(program_.steps[step].slot_id()));
}

void Walker::walk_loop(StepIndex step) {
  const RegionIndex index = program_.steps[step].region();
  const auto [facts, is_new] = loop_facts_.try_emplace(mix(calls_.back().path, index.number()));
  if (is_new && loops_.size() >= kMaxTriedNesting) assume_loop_stays(step, facts->second);
  loops_.push_back({.step = step,
                    .facts = &facts->second,
                    .first_reached = reached_.size(),
                    .first_copy = inlining_.count(),
                    .tally_before = context_.gain.tally(),
                    .size_before = graph_.appended,
                    .unknown_depth = unknown_depth_,
                    .kept_before = loops_kept_});
  frames_.push_back({.kind = Frame::kLoop, .region = index});
  start_walk();
}

void Walker::start_walk() {
  Loop& loop = loops_.back();
  const RegionIndex index = frames_.back().region;
  ++loop.walks;
  loop.iterations = 0;
  if (debug_) debug_->locate(loop.step);
  scopes_.at(index) =
      loop.facts->stays ? flow_.open_loop(region(index).merge, loop.facts->carried) : flow_.open_block();
  start_iteration();
}

void Walker::start_iteration() {
  Loop& loop = loops_.back();
  const RegionIndex body = region(frames_.back().region).wrapper;
  context_.spend(1);
  loop.test_was_known = false;
  scopes_.at(body) = flow_.open_block(kNone, loop.facts->stays && !loop.facts->has_irregular_continuation);
  frames_.push_back({.kind = Frame::kLoopBody, .region = body});
  next_ = loop.step + 1;
}

void Walker::restart_loop() {
  flow_.abandon();
  reached_.resize(loops_.back().first_reached);
  inlining_.forget_from(loops_.back().first_copy);
  context_.gain.restore(loops_.back().tally_before);
  start_walk();
}

void Walker::finish_loop() {
  if (loops_.back().iterations > 0) context_.gain.restore(loops_.back().tally_after_first);
  if (!loops_.back().facts->stays) context_.gain.note_removed_loop();
  next_ = region(frames_.back().region).end;
  frames_.pop_back();
  loops_.pop_back();
}

std::uint32_t Walker::affordable_nodes(const Loop& loop) const {
  // Drivers leave a loop around another loop rolled, so unrolling it would lengthen the machine code.
  if (context_.plan.has_overgrown || loops_kept_ != loop.kept_after_first) return 0;
  // Each iteration has one known branch anyway: its test.
  const bool is_useful = memory_.known_array_indices() != loop.indices_after_first ||
                         known_branches_ - loop.branches_after_first >= loop.iterations;
  return is_useful ? kNodesIfUseful : kNodesOtherwise;
}

bool Walker::unrolls_further(Loop& loop, TrailMark trail) {
  const Word control = program_.at(region(frames_.back().region).merge)[3];
  if (!loop.test_was_known || (control & spv::LoopControlDontUnrollMask) != 0 ||
      region(frames_.back().region).is_verbatim || !context_.plan.may_unroll(frames_.back().region) ||
      context_.work > context_.soft_budget) {
    return false;
  }
  if (!context_.plan.has_overgrown && !context_.gain.is_worth_unrolling(graph_.appended, context_.work)) {
    context_.plan.has_overgrown = context_.plan.changed = true;
    throw Overreach{"unrolling makes it too large"};
  }
  // A known test that sees the same constants again will never end the loop.
  std::uint64_t constants = 0;
  context_.spend(slots_.mark() - trail);
  slots_.for_each_written(trail, [&](SlotIndex index, const Slot& slot, Value) {
    if (graph_[slot.value].is(Node::kConstant)) constants += scramble(mix(mix(1, index.number()), slot.value.number()));
  });
  if (constants == std::exchange(loop.constants, constants) && loop.iterations > 0) return false;
  if (loop.iterations++ == 0) {
    loop.size_after_first = graph_.appended;
    loop.work_after_first = context_.work;
    loop.departures_after_first = flow_.departures();
    loop.tally_after_first = context_.gain.tally();
    loop.kept_after_first = loops_kept_;
    loop.indices_after_first = memory_.known_array_indices();
    loop.branches_after_first = known_branches_;
  }
  if (flow_.departures() - loop.departures_after_first > kMaxUnrolledDepartures) return false;
  // Each iteration leaves an empty node in place of its block.
  if (graph_.appended - loop.size_after_first >
      std::max(affordable_nodes(loop) + loop.iterations, loop.facts->allowance)) {
    loop.iteration_size = (graph_.appended - loop.size_before) / loop.iterations;
    return false;
  }
  return loop.iterations <= kMaxIterations && context_.work - loop.work_after_first <= kMaxUnrollingWork;
}

// Where the counter picks one of several branches, the loop that stays holds them all, and can be the larger.
bool Walker::is_worth_unrolling_after_all(const Loop& loop) const {
  return loop.iteration_size != 0 && loop.facts->allowance == 0 &&
         graph_.appended - loop.size_before > 2 * loop.iteration_size;
}

// At the back edge: adds the slots that have changed to those that the loop carries, and says whether there were any.
bool Walker::find_carried(Loop& loop, TrailMark trail) {
  std::vector<SlotIndex>& carried = loop.facts->carried;
  const std::size_t known = carried.size();
  const auto add = [&](SlotIndex index) {
    Slot& slot = slots_[index];
    if (slot.role == Slot::kPassing || slot.is_carried) return;
    if (slot.role == Slot::kVariable && loops_.size() > kMaxTriedNesting)
      return context_.plan.keep_in_memory(slot.source);
    slot.is_carried = true;
    carried.push_back(index);
  };
  context_.spend(known + (slots_.mark() - trail));
  for (const SlotIndex index : carried) slots_[index].is_carried = true;
  slots_.for_each_written(trail, [&](SlotIndex index, const Slot& slot, Value old) {
    if (slot.value != old && slot.value != kNone) add(index);
  });
  if (carried.size() != known && loop.walks > kMaxOptimisticWalks) {
    context_.spend(slots_.end().number());
    for (SlotIndex index(1); index < slots_.end(); ++index) {
      if (slots_[index].value != kNone) add(index);
    }
  }
  for (const SlotIndex index : carried) slots_[index].is_carried = false;
  return carried.size() != known;
}

void Walker::finish_iteration() {
  Loop& loop = loops_.back();
  LoopFacts& facts = *loop.facts;
  const TrailMark trail = flow_.trail_at(flow_.innermost());
  if (!flow_.reachable()) {
    if (!facts.stays) {
      flow_.close_block();
      return finish_loop();
    }
    // It stayed when it was last met, with other values.
    if (std::exchange(loop.has_lost_back_edge, true)) throw Overreach{"a loop's back edge comes and goes"};
    facts.stays = false;
    return restart_loop();
  }
  if (!facts.stays && unrolls_further(loop, trail)) return start_iteration();
  const bool carries_more = find_carried(loop, trail);
  // SPIR-V wants every path from a continue target to reach the back edge, which an inlined call may break.
  const bool is_irregular = facts.stays && loop.has_body && flow_.dead_ends() != loop.dead_ends_after_body;
  facts.has_irregular_continuation |= is_irregular;
  if (!std::exchange(facts.stays, true) || carries_more || is_irregular) return restart_loop();
  if (is_worth_unrolling_after_all(loop)) {
    facts.allowance = graph_.appended - loop.size_before;
    facts.stays = false;
    return restart_loop();
  }
  flow_.close_loop(facts.carried);
  if (loop.iteration_size != 0 && loops_kept_ != loop.kept_before)
    context_.gain.note_counted_nest(graph_.appended - loop.size_before);
  ++loops_kept_;
  finish_loop();
}

}  // namespace whittle::optimizer
