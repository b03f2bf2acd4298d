// The state that the parts of one walk share.
#pragma once

#include "ir/constants.h"
#include "specialize/plan.h"

namespace whittle {

struct Context {
  Context(const Program& analysed, const Options& given, Plan& current)
      : program(analysed),
        options(given),
        plan(current),
        graph(analysed.words.size()),
        bindings(analysed.definitions.size()),
        soft_budget(8 * analysed.steps.size() + 200'000),
        hard_budget(32 * analysed.steps.size() + 4'000'000) {}

  void spend(std::size_t amount) {
    work += amount;
    if (work > hard_budget) throw Overreach{"it takes too much work"};
  }

  const Program& program;
  const Options& options;
  Plan& plan;
  Graph graph;
  SparseTable bindings;  // each id's value. Without recursion, no id is needed in two calls at once.

  // Work is counted in steps, never in time, so that the output is the same on every run.
  std::size_t work = 0;
  std::size_t soft_budget;  // beyond it nothing more is unrolled or inlined twice
  std::size_t hard_budget;

  // The results, and the functions, whose values would need a live phi of a type that allows none.
  std::unordered_set<Id> illegal_phis;

  // For the model of gain.
  std::size_t input_steps = 0;     // of the entry points, with every call expanded, as a driver does
  std::size_t distinct_steps = 0;  // those of them that the walk reached
  std::size_t live_nodes = 0;
};

}  // namespace whittle
