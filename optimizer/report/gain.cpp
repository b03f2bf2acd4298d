// The weights are microseconds, rounded against rewriting, as measured on Mesa's AMD and Intel compilers.
#include "report/gain.h"

namespace whittle {
namespace {

// A driver lowers and optimizes dead code before it finds it dead; a step that only folds away costs it less.
constexpr std::size_t kSavedByDeadStep = 3;
constexpr std::size_t kSavedByWalkedStep = 1;
// Validating an instruction, and the share of the savings above that it takes back.
constexpr std::size_t kCostOfLiveNode = 3;
// The validator's start-up, a cache entry and a second shader module.
constexpr std::size_t kFixedCost = 500;

// Smaller functions cannot save the fixed cost. Without constants, only the arguments of calls leave much to fold.
constexpr std::size_t kFewestWordsWithConstants = 768;
constexpr std::size_t kFewestWordsWithout = 4096;

}  // namespace

bool may_gain(std::span<const std::uint32_t> words) {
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

const char* lack_of_gain(const Context& context) {
  if (context.program.has_invariant) return "it has an Invariant output, which another shader may have to match";
  const std::size_t walked = std::min(context.distinct_steps, context.input_steps);
  const std::size_t saved = kSavedByDeadStep * (context.input_steps - walked) + kSavedByWalkedStep * walked;
  return saved < kCostOfLiveNode * context.live_nodes + kFixedCost ? "too little of it is dead to repay validation"
                                                                   : nullptr;
}

}  // namespace whittle
