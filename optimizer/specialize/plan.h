// What earlier walks of the same specialization have taught. A walk that adds to the plan is thrown away.
#pragma once

#include <unordered_set>

#include "analyse/program.h"

namespace whittle::optimizer {

struct Plan {
  std::uint32_t disabled = 0;  // as in Options
  std::unordered_set<Id> variables_in_memory;
  std::unordered_set<RegionIndex> rolled_loops;        // never unrolled
  std::unordered_set<FunctionIndex> called_functions;  // never inlined
  std::unordered_set<FunctionIndex> shared_functions;  // called rather than inlined, where no argument is known
  std::unordered_set<Id> indexed_arrays;               // bulky local variables that the shader indexes at run time
  std::unordered_set<Id> edited_arrays;                // bulky local variables that it writes in part
  bool is_tunable = true;      // a change that only makes the output better is still worth another walk
  bool is_exhausted = false;   // so many walks have failed that only whole transformations are still given up
  bool has_overgrown = false;  // by unrolling, which is now done only where it adds nothing
  bool changed = false;
  bool promises_better = false;  // the next walk may gain though this one does not

  [[nodiscard]] bool allows(Transformation transformation) const { return (disabled & bit(transformation)) == 0; }
  [[nodiscard]] bool keeps_in_memory(Id variable) const {
    return !allows(Transformation::kVariables) ||
           (!variables_in_memory.empty() && variables_in_memory.contains(variable));
  }
  [[nodiscard]] bool may_unroll(RegionIndex loop) const {
    return allows(Transformation::kUnroll) && (rolled_loops.empty() || !rolled_loops.contains(loop));
  }
  [[nodiscard]] bool may_inline(FunctionIndex function) const {
    return allows(Transformation::kInline) && (called_functions.empty() || !called_functions.contains(function));
  }
  void note_improvement() { changed = promises_better = true; }
  void keep_in_memory(Id variable) { changed |= variables_in_memory.insert(variable).second; }
};

// Pointers, images and the like may not pass through a phi. For each of these results or functions, gives up the least
// that may have called for one: first the unrolling of the loops that it leaves, then the inlining of its function.
void avoid_phis(const Program& program, const std::unordered_set<Id>& values, Plan& plan);

}  // namespace whittle::optimizer
