// Predicts whether a rewrite saves the driver more time than validating it takes. This is all that the rest of the
// optimizer knows of gain: the walk reports what it does, and asks. Only counts go in, so every run gives one answer.
#pragma once

#include "ir/contents.h"

namespace whittle::optimizer {

class GainModel {
 public:
  // Before any analysis: see whittle::may_gain().
  static bool is_worth_trying(Words words, bool any_zero);

  // What the walk has reached. A function that is not inlined counts at each call, as drivers inline it.
  struct Tally {
    std::size_t steps = 0;
  };

  void note_entry_point(const Function& function) { input_steps_ += function.expanded_steps; }
  void note_step() { ++tally_.steps; }
  // The step that was noted last is debug information, which a driver skips.
  void note_debug_information() { --tally_.steps; }
  void note_call_that_stays(const Function& callee) { tally_.steps += callee.expanded_steps; }
  // Code that is walked again counts once: the walk goes back to an earlier tally.
  [[nodiscard]] Tally tally() const { return tally_; }
  void restore(Tally earlier) { tally_ = earlier; }

  // False once a walk has grown so much that it is unlikely to gain, and should cost no more than it must.
  [[nodiscard]] bool is_worth_unrolling(std::size_t nodes, std::size_t work) const;

  // Why the driver is better off with the original; nothing if it is not.
  [[nodiscard]] std::optional<Refusal> objection(const Contents& contents) const;

 private:
  std::size_t input_steps_ = 0;  // of the entry points, with every call expanded
  Tally tally_;
};

}  // namespace whittle::optimizer
