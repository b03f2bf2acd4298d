// The state that the parts of one walk share.
#pragma once

#include "gain/model.h"
#include "ir/constants.h"
#include "specialize/plan.h"

namespace whittle::optimizer {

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
  Bindings bindings;
  GainModel gain;

  // Work is counted in steps, never in time, so that the output is the same on every run.
  std::size_t work = 0;
  std::size_t soft_budget;  // beyond it nothing more is unrolled or inlined twice
  std::size_t hard_budget;
};

}  // namespace whittle::optimizer
