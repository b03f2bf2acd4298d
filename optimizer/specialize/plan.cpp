#include "specialize/plan.h"

#include <unordered_map>

namespace whittle::optimizer {
namespace {

// For each of `values` that the function defines, the loops around it that have ended where it is used.
std::unordered_map<Id, std::vector<RegionIndex>> loops_left(const Program& program, const Function& function,
                                                            const std::unordered_set<Id>& values) {
  std::unordered_map<Id, std::vector<RegionIndex>> around;
  std::unordered_map<Id, std::vector<RegionIndex>> left;
  std::vector<RegionIndex> open;
  for (StepIndex index = function.begin; index < function.end; ++index) {
    const Step& step = program.steps[index];
    const auto has_ended = [&](RegionIndex loop) { return program.regions[loop].end <= index; };
    while (!open.empty() && has_ended(open.back())) open.pop_back();
    if (step.kind == StepKind::kLoop) open.push_back(step.region());
    if (step.escapes && values.contains(program.at(step.offset).result()))
      around[program.at(step.offset).result()] = open;
    if (step.kind != StepKind::kReload || !values.contains(step.slot_id())) continue;
    std::vector<RegionIndex>& ended = left[step.slot_id()];
    for (std::vector<RegionIndex>& loops = around[step.slot_id()]; !loops.empty() && has_ended(loops.back());
         loops.pop_back())
      ended.push_back(loops.back());
  }
  return left;
}

}  // namespace

void avoid_phis(const Program& program, const std::unordered_set<Id>& values, Plan& plan) {
  std::vector<RegionIndex> loops;
  std::vector<FunctionIndex> functions;
  for (FunctionIndex index{}; program.functions.has(index); ++index) {
    const Function& function = program.functions[index];
    bool needs_call = values.contains(function.id);
    for (const auto& [value, left] : loops_left(program, function, values)) {
      const std::size_t before = loops.size();
      std::ranges::copy_if(left, std::back_inserter(loops), [&](RegionIndex loop) { return plan.may_unroll(loop); });
      needs_call |= loops.size() == before;
    }
    if (needs_call && function.call_sites != 0 && plan.may_inline(index)) functions.push_back(index);
  }
  if (plan.is_exhausted || (loops.empty() && functions.empty()))
    throw Overreach{"it needs a phi of a type that allows none"};
  plan.rolled_loops.insert(loops.begin(), loops.end());
  plan.called_functions.insert(functions.begin(), functions.end());
  plan.changed = true;
}

}  // namespace whittle::optimizer
