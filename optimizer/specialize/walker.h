// The partial evaluator: walks a function's steps with the constants known, appending what remains to the graph.
// It keeps its own stack, so neither nesting nor calls use the machine's.
#pragma once

#include <optional>
#include <unordered_map>

#include "specialize/array_loops.h"
#include "specialize/flow.h"
#include "specialize/inlining.h"
#include "specialize/memory.h"

namespace whittle::optimizer {

class Walker {
 public:
  explicit Walker(Context& context);

  // The node for an id. Naming a function puts it in line for walk_functions().
  Value value(Id id) {
    const Value known = context_.bindings[id];
    // Only an invalid module names a value that a rollback has taken away.
    return known - 1 < graph_.end() - 1 ? known : first_value(id);
  }
  // Likewise, for an id that the importer has not checked.
  Value global(Id id);

  void walk_functions();

  Inlining& inlining() { return inlining_; }
  ArrayLoops& array_loops() { return array_loops_; }
  // The offsets of the steps that were walked, if the options ask for a trace.
  std::vector<Offset>& reached() { return reached_; }

 private:
  struct Frame {
    enum Kind : std::uint8_t { kFunction, kCall, kIf, kBlock, kSwitch, kChosenCase, kLoop, kLoopBody };

    Kind kind = kFunction;
    RegionIndex region = kNone;
    std::uint32_t arms_begun = 0;  // of a switch, or of an if after its first
    CaseIndex chosen_case = kNone;
  };

  struct Call {
    FunctionIndex function{};
    StepIndex step{};
    ScopeIndex scope{};
    std::size_t ticket = 0;
    std::uint64_t path = 0;  // a hash of the calls that lead here
  };

  // What walking a loop has shown. It is kept for the next time that the same calls lead to it, which stops the cost
  // of nested loops from doubling at each level.
  struct LoopFacts {
    bool stays = false;
    bool has_irregular_continuation = false;
    std::uint32_t allowance = 0;  // nodes that unrolling may leave, once the size of the loop that stays is known
    std::vector<SlotIndex> carried;
  };

  struct Loop {
    StepIndex step{};
    LoopFacts* facts = nullptr;
    std::size_t first_reached = 0;
    std::size_t first_copy = 0;
    GainModel::Tally tally_before;
    std::uint32_t size_before = 0;
    std::uint32_t unknown_depth = 0;
    std::size_t kept_before = 0;
    std::uint32_t walks = 0;
    bool has_lost_back_edge = false;
    // While it is being unrolled.
    std::uint32_t iterations = 0;
    bool test_was_known = false;
    std::uint64_t constants = 0;  // a hash of those in slots after the last iteration
    std::uint32_t size_after_first = 0;
    std::size_t work_after_first = 0;
    std::size_t departures_after_first = 0;
    GainModel::Tally tally_after_first;
    std::size_t kept_after_first = 0;
    std::size_t indices_after_first = 0;
    std::size_t branches_after_first = 0;
    std::uint32_t iteration_size = 0;  // on average, if unrolling was given up for its size
    // While it stays.
    bool has_body = false;
    std::uint32_t dead_ends_after_body = 0;
  };

  // walker.cpp
  Value first_value(Id id);
  Value declare_function(Id id);
  void walk_function(BodyIndex body);
  void walk_while_reachable();
  void walk_step(const Step& step);
  void walk_memory_access(const Step& step);
  void walk_load(const Step& step);
  void walk_store(const Step& step);
  void observe(StepIndex index);
  Instruction decode(Step step);
  void bind(const Step& step, Value result);
  void bind_specially(const Step& step, Value result);
  SlotIndex add_slot(Id id, Slot::Role role);
  SlotIndex phi_slot(Id phi);
  SlotIndex escape_slot(Id id);
  SlotIndex result_slot(FunctionIndex function);
  Value read_slot(SlotIndex slot);
  void write_slot(SlotIndex slot, Value result);
  void walk_effect(const Step& step);
  void walk_debug(const Step& step);
  [[nodiscard]] const Region& region(RegionIndex index) const { return program_.regions[index]; }

  // branches.cpp
  void open_block(RegionIndex index, Frame::Kind kind = Frame::kBlock);
  void walk_if(const Step& step);
  void walk_switch(const Step& step);
  [[nodiscard]] CaseIndex choose_case(const Region& switch_region, Value selector) const;
  void start_case(CaseIndex index);
  void walk_exit(RegionIndex target);
  void walk_call(const Step& step);
  void walk_return(const Step& step);
  void finish_call();
  void finish_if();
  void finish_case();
  void finish_arm();

  // loops.cpp
  void assume_loop_stays(StepIndex step, LoopFacts& facts);
  void walk_loop(StepIndex step);
  void start_walk();
  void start_iteration();
  void restart_loop();
  void finish_loop();
  void finish_iteration();
  [[nodiscard]] std::uint32_t affordable_nodes(const Loop& loop) const;
  [[nodiscard]] bool unrolls_further(Loop& loop, TrailMark trail);
  [[nodiscard]] bool is_worth_unrolling_after_all(const Loop& loop) const;
  bool find_carried(Loop& loop, TrailMark trail);

  Context& context_;
  const Program& program_;
  Graph& graph_;
  Globals globals_;
  Builder builder_;
  Slots slots_;
  std::optional<DebugInfo> debug_;
  Memory memory_;
  Flow flow_;
  Inlining inlining_;
  ArrayLoops array_loops_;

  SparseTable<Id, SlotIndex> phi_slots_;
  SparseTable<Id, SlotIndex> escape_slots_;
  Table<FunctionIndex, SlotIndex> result_slots_;
  SparseTable<RegionIndex, ScopeIndex> scopes_;  // while the region is open
  std::vector<Frame> frames_;
  std::vector<Call> calls_;  // the first stands for the function of the output
  std::vector<Loop> loops_;
  std::unordered_map<std::uint64_t, LoopFacts> loop_facts_;
  Buffer<Operand> operands_{64};
  std::vector<Offset> reached_;
  StepIndex next_{};
  BodyIndex body_{};
  std::uint32_t unknown_depth_ = 0;  // open ifs and switches whose conditions are not known
  // These two also count what was taken back.
  std::size_t loops_kept_ = 0;
  std::size_t known_branches_ = 0;
  bool folds_branches_;
};

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t number) {
  return ((hash << 23U | hash >> 41U) ^ number) * 0x9E3779B97F4A7C15;
}

}  // namespace whittle::optimizer
