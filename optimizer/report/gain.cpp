// The weights are microseconds, rounded against rewriting, as measured on Mesa's AMD and Intel compilers.
#include "report/gain.h"

#include "report/forecast.h"

namespace whittle {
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
  std::size_t offset = kHeaderWords;
  for (; offset + kFewestWordsWithConstants <= words.size(); offset += length_of(words[offset])) {
    const Word opcode = opcode_of(words[offset]);
    if (opcode == spv::OpFunction)
      return has_constants || (function_types > 1 && words.size() - offset >= kFewestWordsWithout);
    function_types += opcode == spv::OpTypeFunction ? 1 : 0;
    if (length_of(words[offset]) == 0) break;
    has_constants |= opcode >= spv::OpSpecConstantTrue && opcode <= spv::OpSpecConstant;
  }
  return false;
}

// A quarter of the solid instructions may yet be repeats, or unused.
bool is_promising(const Forecast& entry) {
  return pays(entry.optional, entry.steps - entry.optional, entry.solid - entry.solid / 4 + kFewestGlobals,
              kFixedCost + kCostOfTrying);
}

}  // namespace

bool may_gain(std::span<const std::uint32_t> words, bool any_zero) {
  return is_large_enough(words) && std::ranges::any_of(forecast(words, any_zero), is_promising);
}

const char* lack_of_gain(const Context& context) {
  if (context.program.has_invariant) return "it has an Invariant output, which another shader may have to match";
  const std::size_t walked = std::min(context.distinct_steps, context.input_steps);
  return pays(context.input_steps - walked, walked, context.live_nodes, kFixedCost)
             ? nullptr
             : "too little of it is dead to repay validation";
}

}  // namespace whittle
