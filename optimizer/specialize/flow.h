// Builds the output's control flow: opens and closes constructs, and makes phis where paths meet.
//
// Each construct gets the cheapest form that SPIR-V allows, chosen when it closes:
// - An if with an arm that never reaches its end is a guard, and the other arm simply follows it.
// - A block that is only left at its end disappears. One that is left from guards becomes nested ifs. Any other
//   becomes a switch with one case.
// - An exit that may not cross a switch or a loop leaves that one with a flag set, and a guard on the flag follows.
#pragma once

#include "specialize/slots.h"

namespace whittle::optimizer {

using ScopeIndex = Index<struct ScopeTag, Zero::kIsFirst>;

class Flow {
 public:
  Flow(Context& context, Slots& slots);

  // Returns the node before the function's code. The slots are as they were when the first function started.
  Value start_function();

  [[nodiscard]] bool reachable() const { return reachable_; }
  [[nodiscard]] ScopeIndex innermost() const { return scopes_.end_key() - 1; }
  // Counts the paths that end other than by an exit.
  [[nodiscard]] std::uint32_t dead_ends() const { return dead_ends_; }
  // Counts those, and the exits whose targets are still open.
  [[nodiscard]] std::size_t departures() const { return dead_ends_ + pending_.size(); }
  [[nodiscard]] TrailMark trail_at(ScopeIndex scope) const { return scopes_[scope].trail; }

  // A return, or the end of the invocation.
  void terminate(const Instruction& instruction);
  void exit(ScopeIndex target);

  void open_if(Value condition, Offset merge);
  // False if the first arm did not reach its end: the if is then closed, and the second arm follows it.
  bool start_second_arm();
  void close_if();

  // Leaving it ends the life of the slots of `callee`. A loop's body may end at the loop's continue target.
  ScopeIndex open_block(Owner callee = kNone, bool is_loop_body = false);
  // Whether it became a loop's body, rather than disappearing.
  bool close_block();

  ScopeIndex open_switch(Value selector, Offset merge);
  // If the previous case is reachable at its end, it falls into this one.
  void open_case(Words literals, bool is_default);
  void close_switch();

  // `carried` are the slots that may change from one iteration to the next.
  ScopeIndex open_loop(Offset merge, std::span<const SlotIndex> carried);
  // Takes the current point as the back edge.
  void close_loop(std::span<const SlotIndex> carried);

  // Takes back the innermost construct, and all that is in it.
  void abandon();

 private:
  // The slots whose values differ from those at the start of some scope.
  struct Changes {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    Owner ended = kNone;  // its slots are undefined
  };

  struct PendingExit {
    Value node = kNone;
    ScopeIndex target{};
    Changes changes;
    std::uint32_t guards = 0;  // around it, inside its target; kBuried once anything else is
  };
  static constexpr std::uint32_t kBuried = 1U << 16U;

  struct Scope {
    Value node = kNone;
    Value outer_parent = kNone;
    TrailMark trail{};
    std::uint32_t first_pending = 0;
    std::uint32_t first_change = 0;
    std::uint32_t exit_count = 0;
    Owner callee = kNone;
    Graph::Checkpoint checkpoint{};
    Value arm_begin = kNone;  // the first node of the current arm
    // Of an if, once its first arm has ended.
    Value first_arm = kNone;
    Value first_tail = kNone;
    Changes first_changes;
    // Of a switch.
    Value last_case = kNone;
  };

  // The end of a list whose guards have been turned into ifs.
  struct Nested {
    Value last = kNone;
    std::optional<Changes> changes;  // if it reaches the block's end
  };

  // flow.cpp
  Scope& open(std::uint16_t op, Operands operands, Offset merge);
  Scope pop();
  Construct& add_construct(Value node);
  Value take_list(Value owner);
  void make_guard(const Scope& scope, Value arm, bool is_second_arm);
  void bury_pending(const Scope& scope);
  void close_breakable(const Scope& scope, ScopeIndex index);
  void resume_crossing_exits(Value node, std::span<const PendingExit> edges, ScopeIndex index);
  void dissolve(const Scope& scope, ScopeIndex index);
  Nested nest(Value head, std::span<const PendingExit> exits);

  // merge.cpp
  Changes record(const Scope& scope, bool is_innermost);
  // Makes the phis of `node`. The slots must be as they were at the start of the paths.
  Changes merge(Value node, std::span<const Changes> paths);
  Value merge_column(Value node, const Slot& slot, Operands column);
  Value add_phi(Value node, Value& list, const Slot& slot, Operands incoming);
  void apply(Changes changes);

  Context& context_;
  Graph& graph_;
  Slots& slots_;
  Table<ScopeIndex, Scope> scopes_;
  std::vector<PendingExit> pending_;
  std::vector<PendingExit> edges_;
  std::vector<Changes> paths_;
  Buffer<Change> changes_{512};
  Buffer<SlotIndex> merged_slots_{64};
  Buffer<Operand> columns_{256};
  bool reachable_ = true;
  std::uint32_t dead_ends_ = 0;
};

}  // namespace whittle::optimizer
