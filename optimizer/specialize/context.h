// The state that the parts of one walk share.
#pragma once

#include <unordered_set>

#include "ir/constants.h"

namespace whittle {

// What earlier walks of the same specialization have taught. A walk that adds to it is thrown away.
struct Plan {
  std::uint32_t disabled = 0;  // as in Options
  std::unordered_set<Id> variables_in_memory;
  std::unordered_set<FunctionIndex> shared_functions;  // called rather than inlined, where no argument is known
  bool is_tunable = true;  // a change that only makes the output better is still worth another walk
  bool changed = false;

  [[nodiscard]] bool allows(Transformation transformation) const { return (disabled & bit(transformation)) == 0; }
  [[nodiscard]] bool keeps_in_memory(Id variable) const {
    return !allows(Transformation::kVariables) ||
           (!variables_in_memory.empty() && variables_in_memory.contains(variable));
  }
  void keep_in_memory(Id variable) { changed |= variables_in_memory.insert(variable).second; }
};

// Thrown where a plan with fewer transformations may still succeed.
struct Overreach {
  const char* reason;
};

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

  // For the model of gain.
  std::size_t input_steps = 0;     // of the entry points, with every call expanded, as a driver does
  std::size_t distinct_steps = 0;  // those of them that the walk reached
  std::size_t live_nodes = 0;
};

}  // namespace whittle
