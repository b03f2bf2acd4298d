#include "gain/screen.h"

#include <unordered_set>

#include "ir/graph.h"

namespace whittle::optimizer {

namespace {

// Of code in functions. With less, trying would cost over a tenth of the driver's time, and seldom gain.
constexpr std::size_t kFewestWordsWithConstants = 2048;
constexpr std::size_t kFewestWordsWithout = 3072;
// Drivers inline every call, so each stands for more code than it takes.
constexpr std::size_t kWordsPerCall = 32;
// Arrays of arrays multiply their lengths, so a much shorter one may make a bulky whole.
constexpr Word kShortestLongArray = 12;
static_assert(kShortestLongArray * kShortestLongArray >= kBulkyParts &&
              (kShortestLongArray - 1) * (kShortestLongArray - 1) < kBulkyParts);

}  // namespace

bool is_worth_trying(Words words) {
  std::unordered_set<Word> long_lengths;
  std::unordered_set<Word> long_types;
  std::size_t fewest_words = kFewestWordsWithout;
  std::size_t code_words = 0;
  for (const RawInstruction instruction : instructions_of(words)) {
    if (code_words >= fewest_words) return true;
    if (is_spec_scalar(instruction.opcode())) fewest_words = kFewestWordsWithConstants;
    switch (instruction.opcode()) {
      case spv::OpConstant:
        if (instruction.word(3) >= kShortestLongArray && instruction.word(3) < kMaxModuleBytes)
          long_lengths.insert(instruction.word(2));
        break;
      case spv::OpSpecConstant:
      case spv::OpSpecConstantOp:
        long_lengths.insert(instruction.word(2));
        break;
      case spv::OpTypeArray:
        if (long_lengths.contains(instruction.word(3))) long_types.insert(instruction.word(1));
        [[fallthrough]];
      case spv::OpTypeStruct:
        if (!long_types.empty() &&
            std::ranges::any_of(instruction.words_from(2), [&](Word id) { return long_types.contains(id); }))
          long_types.insert(instruction.word(1));
        break;
      case spv::OpFunction:
        code_words = std::max(code_words, words.size() - instruction.offset_in(words));
        break;
      case spv::OpFunctionCall:
        code_words += kWordsPerCall;
        break;
      case spv::OpConstantNull:
      case spv::OpConstantComposite:
      case spv::OpConstantCompositeReplicateEXT:
      case spv::OpSpecConstantCompositeReplicateEXT:
      case spv::OpLoad:
        if (!long_types.empty() && long_types.contains(instruction.word(1))) return true;
        break;
      case spv::OpCopyMemory:
        return true;
      default:
        break;
    }
  }
  return false;
}

}  // namespace whittle::optimizer
