// The weights are microseconds, rounded against rewriting, as measured on Mesa's AMD and Intel compilers.
#include "gain/model.h"

#include "gain/forecast.h"
#include "gain/shape.h"

namespace whittle::optimizer {
namespace {

// A driver lowers and optimizes dead code before it finds it dead; a step that only folds away costs it less.
constexpr std::uint64_t kSavedByDeadStep = 3;
constexpr std::uint64_t kSavedByWalkedStep = 1;
// Validating an instruction, and the share of the savings above that it takes back.
constexpr std::uint64_t kCostOfLiveNode = 3;
// The validator's start-up, a cache entry and a second shader module.
constexpr std::uint64_t kFixedCost = 500;
// A driver makes a store for each operand of a phi.
constexpr std::uint64_t kCostOfExcessPhiOperand = 6;
// The validator's time is cubic in the depth of nesting.
constexpr std::uint64_t kNestingSquaredPerMicrosecond = 8;
// AMD's compiler takes a microsecond for about 20. Others gain less, so most of that is not counted on.
constexpr std::uint64_t kVariableVisitsPerMicrosecond = 100;

// Most tries find no gain, so the best case must pay for several.
constexpr std::uint64_t kCostOfTrying = 500;

// A step costs a driver about a hundred times what it costs the walk.
constexpr std::size_t kMaxWorkPerStep = 10;

// Smaller functions cannot save these costs. Without constants, only the arguments of calls leave much to fold.
constexpr std::size_t kFewestWordsWithConstants = 768;
constexpr std::size_t kFewestWordsWithout = 4096;
// Below this, variables do not repay the scan that counts them.
constexpr std::size_t kFewestWordsForVariables = 16'384;
// The types, constants and variables of the smallest useful shader.
constexpr std::uint64_t kFewestGlobals = 24;

std::uint64_t saved_by_steps(std::uint64_t dead, std::uint64_t walked) {
  return kSavedByDeadStep * dead + kSavedByWalkedStep * walked;
}

std::uint64_t saved_by_variables(Words words) {
  return words.size() < kFewestWordsForVariables ? 0 : count_variable_visits(words) / kVariableVisitsPerMicrosecond;
}

bool is_large_enough(Words words) {
  bool has_constants = false;
  int function_types = 0;
  for (const RawInstruction instruction : instructions_of(words)) {
    const std::size_t words_left = words.size() - instruction.offset_in(words);
    if (words_left < kFewestWordsWithConstants) break;
    if (instruction.opcode() == spv::OpFunction)
      return has_constants || (function_types > 1 && words_left >= kFewestWordsWithout);
    function_types += instruction.opcode() == spv::OpTypeFunction ? 1 : 0;
    has_constants |= is_spec_scalar(instruction.opcode());
  }
  return false;
}

// A quarter of the solid instructions may yet be repeats, or unused.
bool is_promising(const Forecast& entry, std::uint64_t saved_besides) {
  const std::uint64_t live = entry.solid - entry.solid / 4 + kFewestGlobals;
  return saved_by_steps(entry.optional, entry.steps - entry.optional) + saved_besides >=
         kCostOfLiveNode * live + kFixedCost + kCostOfTrying;
}

}  // namespace

bool GainModel::is_worth_trying(Words words, bool any_zero) {
  const std::uint64_t by_variables = saved_by_variables(words);
  if (by_variables < kCostOfTrying && !is_large_enough(words)) return false;
  return std::ranges::any_of(forecast(words, any_zero),
                             [&](const Forecast& entry) { return is_promising(entry, by_variables); });
}

bool GainModel::is_worth_unrolling(std::size_t nodes, std::size_t work) const {
  return nodes <= input_steps_ && work <= kMaxWorkPerStep * input_steps_;
}

std::optional<Refusal> GainModel::objection(const Contents& contents) const {
  if (contents.program.has_invariant)
    return Refusal{Cause::kInvariant, "it has an Invariant output, which another shader may have to match"};
  const std::size_t walked = std::min(tally_.steps, input_steps_);
  std::uint64_t saved = saved_by_steps(input_steps_ - walked, walked);
  const std::uint64_t cost = kCostOfLiveNode * contents.live_count + kFixedCost;
  const Excess excess = measure_excess(contents.graph);
  const std::uint64_t cost_of_shape =
      kCostOfExcessPhiOperand * excess.phi_operands + excess.nesting_squared / kNestingSquaredPerMicrosecond;
  // Not scanned for unless it can matter.
  if (saved < cost + cost_of_shape) saved += saved_by_variables(contents.program.words);
  if (saved < cost) return Refusal{Cause::kLittleGain, "too little of it is dead to repay validation"};
  if (saved < cost + cost_of_shape)
    return Refusal{Cause::kLittleGain, "its deep nesting or wide phis would cost more than is saved"};
  return std::nullopt;
}

}  // namespace whittle::optimizer
