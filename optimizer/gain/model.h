// Predicts whether a rewrite saves the driver more time than validating it takes. This is all that the rest of the
// optimizer knows of gain: the walk reports what it does, and asks. Only counts go in, so every run gives one answer.
#pragma once

#include "ir/contents.h"

namespace whittle::optimizer {

class GainModel {
 public:
  // What the walk has reached.
  struct Tally {
    std::size_t steps = 0;
    std::size_t local_accesses = 0;
    std::size_t calls = 0;
    std::size_t branches = 0;
    std::size_t removed_loops = 0;
    std::size_t array_parts = 0;
    std::size_t called_steps = 0;
    std::size_t counted_nests = 0;
  };

  void note_entry_point(const Function& function) { input_steps_ += function.expanded_steps; }
  void note_step() { ++tally_.steps; }
  // The step that was noted last is debug information, which a driver skips.
  void note_debug_information() { --tally_.steps; }
  // To a variable in slots.
  void note_local_access() { ++tally_.local_accesses; }
  void note_branch() { ++tally_.branches; }
  void note_removed_loop() { ++tally_.removed_loops; }
  void note_array_loop(std::size_t parts) { tally_.array_parts += parts; }
  void note_inlined_call() { ++tally_.calls; }
  // The callee counts at each call, as drivers inline it.
  void note_call_that_stays(const Function& callee) { tally_.called_steps += callee.expanded_steps; }
  // A loop with a known trip count stays, and has another inside it.
  void note_counted_nest(std::size_t nodes) { tally_.counted_nests += nodes; }
  // Code that is walked again counts once: the walk goes back to an earlier tally.
  [[nodiscard]] Tally tally() const { return tally_; }
  void restore(const Tally& earlier) { tally_ = earlier; }

  // False once the output has outgrown the input, or the walk has taken a noticeable part of the driver's time.
  [[nodiscard]] bool is_worth_unrolling(std::size_t nodes, std::size_t work) const;

  [[nodiscard]] Measures measure(const Contents& contents, const Options& options) const;

 private:
  std::size_t input_steps_ = 0;  // of the entry points, with every call expanded
  Tally tally_;
};

// Why the driver is better off with the original, as far as the options care; nothing if it is not.
std::optional<Refusal> find_objection(const Measures& measures, const Options& options);

}  // namespace whittle::optimizer
