// The weights are microseconds, rounded against rewriting, as measured on Mesa's AMD and Intel compilers.
#include "gain/model.h"

#include "gain/forecast.h"

namespace whittle::optimizer {
namespace {

// A driver lowers and optimizes dead code before it finds it dead; a step that only folds away costs it less.
constexpr std::uint64_t kSavedByDeadStep = 3;
constexpr std::uint64_t kSavedByWalkedStep = 1;
// Validating an instruction, and the share of the savings above that it takes back.
constexpr std::uint64_t kCostOfLiveNode = 3;
// The validator's start-up, a cache entry and a second shader module.
constexpr std::uint64_t kFixedCost = 500;

// Most tries find no gain, so the best case must pay for several.
constexpr std::uint64_t kCostOfTrying = 500;

// A step costs a driver about a hundred times what it costs the walk.
constexpr std::size_t kMaxWorkPerStep = 10;

// Smaller functions cannot save these costs. Without constants, only the arguments of calls leave much to fold.
constexpr std::size_t kFewestWordsWithConstants = 768;
constexpr std::size_t kFewestWordsWithout = 4096;
// The types, constants and variables of the smallest useful shader.
constexpr std::uint64_t kFewestGlobals = 24;

bool pays(std::uint64_t dead, std::uint64_t walked, std::uint64_t live, std::uint64_t fixed_cost) {
  return kSavedByDeadStep * dead + kSavedByWalkedStep * walked >= kCostOfLiveNode * live + fixed_cost;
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
bool is_promising(const Forecast& entry) {
  return pays(entry.optional, entry.steps - entry.optional, entry.solid - entry.solid / 4 + kFewestGlobals,
              kFixedCost + kCostOfTrying);
}

}  // namespace

bool GainModel::is_worth_trying(Words words, bool any_zero) {
  return is_large_enough(words) && std::ranges::any_of(forecast(words, any_zero), is_promising);
}

bool GainModel::is_worth_unrolling(std::size_t nodes, std::size_t work) const {
  return nodes <= input_steps_ && work <= kMaxWorkPerStep * input_steps_;
}

std::optional<Refusal> GainModel::objection(const Contents& contents) const {
  if (contents.program.has_invariant)
    return Refusal{Cause::kInvariant, "it has an Invariant output, which another shader may have to match"};
  const std::size_t walked = std::min(tally_.steps, input_steps_);
  if (pays(input_steps_ - walked, walked, contents.live_count, kFixedCost)) return std::nullopt;
  return Refusal{Cause::kLittleGain, "too little of it is dead to repay validation"};
}

}  // namespace whittle::optimizer
