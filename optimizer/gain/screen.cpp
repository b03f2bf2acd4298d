#include "gain/screen.h"

#include <functional>
#include <numeric>
#include <unordered_map>

#include "ir/graph.h"

namespace whittle::optimizer {

namespace {

// Of code in functions. With less, trying would cost over a tenth of the driver's time, and seldom gain.
constexpr std::size_t kFewestWordsWithConstants = 2048;
constexpr std::size_t kFewestWordsWithout = 3072;
// Drivers inline every call, so each stands for more code than it takes.
constexpr std::size_t kWordsPerCall = 32;

bool has_much_code(Words words) {
  std::size_t fewest_words = kFewestWordsWithout;
  std::size_t code_words = 0;
  for (const RawInstruction instruction : instructions_of(words)) {
    if (is_spec_scalar(instruction.opcode())) fewest_words = kFewestWordsWithConstants;
    if (instruction.opcode() == spv::OpFunction)
      code_words = std::max(code_words, words.size() - instruction.offset_in(words));
    if (instruction.opcode() == spv::OpFunctionCall) code_words += kWordsPerCall;
    if (code_words >= fewest_words) return true;
  }
  return false;
}

bool may_move_bulky_array(Words words) {
  // The value of each constant and the parts of each aggregate, from 2 up to kBulkyParts.
  std::unordered_map<Word, Word> sizes;
  const auto size_of = [&](Word id) { return sizes.contains(id) ? sizes[id] : 1; };
  bool has_bulky_type = false;
  const auto note_type = [&](Word id, Word parts) {
    sizes[id] = std::min(parts, kBulkyParts);
    has_bulky_type |= parts >= kBulkyParts;
  };
  for (const RawInstruction instruction : instructions_of(words)) {
    switch (instruction.opcode()) {
      case spv::OpConstant:
        if (instruction.word(3) > 1) sizes[instruction.word(2)] = std::min(instruction.word(3), kBulkyParts);
        break;
      case spv::OpSpecConstant:
      case spv::OpSpecConstantOp:
        sizes[instruction.word(2)] = kBulkyParts;
        break;
      case spv::OpTypeArray:
        note_type(instruction.word(1), size_of(instruction.word(2)) * size_of(instruction.word(3)));
        break;
      case spv::OpTypeStruct:
        note_type(instruction.word(1),
                  std::transform_reduce(instruction.words_from(2).begin(), instruction.words_from(2).end(), Word{0},
                                        std::plus(), size_of));
        break;
      case spv::OpConstantComposite:
        if (instruction.word(3) != instruction.word(4)) break;
        [[fallthrough]];
      case spv::OpConstantNull:
      case spv::OpConstantCompositeReplicateEXT:
      case spv::OpSpecConstantCompositeReplicateEXT:
      case spv::OpLoad:
        if (has_bulky_type && size_of(instruction.word(1)) == kBulkyParts) return true;
        break;
      case spv::OpCopyMemory:
        return has_bulky_type;
      case spv::OpFunction:
        if (!has_bulky_type) return false;
        break;
      default:
        break;
    }
  }
  return false;
}

}  // namespace

bool is_worth_trying(Words words) { return has_much_code(words) || may_move_bulky_array(words); }

}  // namespace whittle::optimizer
