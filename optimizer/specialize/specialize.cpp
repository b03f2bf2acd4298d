#include "specialize/specialize.h"

#include <utility>

#include "emit/module_writer.h"
#include "report/gain.h"
#include "report/silent_fragment.h"
#include "report/trace.h"
#include "verify/verify.h"

namespace whittle {
namespace {

// Keeping one variable in memory can make another's index unknown, and so on; after this many walks all are kept.
constexpr int kMaxWalks = 6;

// What is given up, in turn, where a walk overreaches. With all of it, the output has the input's shape.
constexpr std::array kRetreats{bit(Transformation::kUnroll) | bit(Transformation::kInline),
                               bit(Transformation::kVariables), bit(Transformation::kBranches)};

// Two shaders that compute an Invariant output alike must go on doing so when only one of them is rewritten.
constexpr std::uint32_t kUnsafeForInvariance = ~(bit(Transformation::kBranches) | bit(Transformation::kDeadCode));

// Nothing if the walk has changed the plan.
std::optional<Result> walk_once(const Program& program, const Options& options, Plan& plan) {
  Context context(program, options, plan);
  Walker walker(context);
  ModuleWriter writer(context, walker);
  walker.walk_functions();
  writer.mark_live();
  if (!plan.changed && !context.illegal_phis.empty()) avoid_phis(program, context.illegal_phis, plan);
  Result result{.status = Result::Status::kOptimized, .specializable = writer.is_specializable()};
  for (const std::size_t entry : writer.entries()) {
    if (std::optional<SilentFragment> silent = find_silent_fragment(context, entry))
      result.silent_fragments.push_back(std::move(*silent));
  }
  if (plan.is_tunable) walker.inlining().choose_shared_functions();
  // Keeping more variables in memory only adds to the output, so a walk that shows no gain need not be repeated,
  // unless it has something to report.
  const char* lack = options.only_if_gain ? lack_of_gain(context) : nullptr;
  const bool is_final =
      lack != nullptr && plan.shared_functions.empty() && result.silent_fragments.empty() && !options.trace;
  if (std::exchange(plan.changed, false) && !is_final) return std::nullopt;

  if (options.trace) result.reached = reached_instructions(program, std::move(walker.reached()));
  if (lack != nullptr) {
    result.status = Result::Status::kNoGain;
    result.reason = lack;
    result.cause = program.has_invariant ? Cause::kInvariant : Cause::kLittleGain;
  } else {
    result.words = writer.write();
    if (options.verify || kAlwaysVerifies) verify_output(result.words);
  }
  return result;
}

}  // namespace

Result specialize(const Program& program, const Options& options) {
  Plan plan{.disabled = options.disabled | (program.has_invariant ? kUnsafeForInvariance : 0)};
  std::size_t retreats = 0;
  for (int walks = 1;; ++walks) {
    plan.is_tunable = walks == 1;
    plan.is_exhausted = walks > kMaxWalks;
    if (plan.is_exhausted) plan.disabled |= bit(Transformation::kVariables);
    try {
      if (std::optional<Result> result = walk_once(program, options, plan)) return std::move(*result);
    } catch (const Overreach& overreach) {
      // A walk that went on with a variable wrongly in slots proves nothing.
      if (std::exchange(plan.changed, false)) continue;
      if (retreats == kRetreats.size()) refuse(Cause::kOverLimit, overreach.reason);
      plan.disabled |= kRetreats.at(retreats++);
    }
  }
}

}  // namespace whittle
