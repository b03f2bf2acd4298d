#include "core/shaders/effect_scan.h"

#include <spirv/unified1/spirv.hpp>
#include <vector>

namespace whittle {
namespace {

using Instruction = std::span<const std::uint32_t>;

constexpr std::size_t kHeaderWords = 5;
constexpr std::size_t kBoundWord = 3;
constexpr std::uint32_t kMaxComponents = 4;

class EffectScan {
 public:
  explicit EffectScan(std::size_t id_count) : ids_(id_count) {}

  // Gives true at an effect, or a store that completes an output.
  bool read(Instruction instruction) {
    const auto word = [&](std::size_t at) { return at < instruction.size() ? instruction[at] : 0; };
    switch (const std::uint32_t opcode = instruction[0] & spv::OpCodeMask) {
      case spv::OpEntryPoint:
        ++entry_points_;
        entry_function_ = word(2);
        break;
      case spv::OpDecorate:
        if (word(2) == spv::DecorationBuiltIn) id(word(1)).is_effect = true;
        break;
      case spv::OpTypeVector:
        if (word(3) <= kMaxComponents) id(word(1)).components = static_cast<std::uint8_t>((1U << word(3)) - 1);
        break;
      case spv::OpTypePointer:
        id(word(1)).components = id(word(3)).components;
        id(word(1)).is_effect = word(2) == spv::StorageClassStorageBuffer || word(2) == spv::StorageClassUniform ||
                                word(2) == spv::StorageClassPhysicalStorageBuffer;
        break;
      case spv::OpConstant:
        if (word(3) < kMaxComponents) id(word(2)).selects = static_cast<std::uint8_t>(1U << word(3));
        break;
      case spv::OpConstantTrue:
      case spv::OpConstantFalse:
        id(word(2)).is_literal_bool = has_literal_bools_ = true;
        break;
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse:
      case spv::OpSpecConstant:
        branches_may_be_dead_ = true;
        break;
      case spv::OpVariable:
        note_use(id(word(4)));
        if (word(3) == spv::StorageClassOutput && !id(word(2)).is_effect) {
          id(word(2)) = {.output = word(2), .components = id(word(1)).components, .unwritten = id(word(1)).components};
        }
        break;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
        note_part(id(word(2)), id(word(3)), id(word(4)));
        id(word(2)).is_effect = id(word(1)).is_effect || id(word(3)).is_effect;
        break;
      case spv::OpBranchConditional:
        note_use(id(word(1)));
        break;
      case spv::OpFunctionCall:
        branches_may_be_dead_ |= has_literal_bools_;
        break;
      case spv::OpKill:
      case spv::OpTerminateInvocation:
      case spv::OpDemoteToHelperInvocation:
      case spv::OpImageWrite:
        return is_reached();
      case spv::OpFunction:
        in_entry_ = entry_points_ == 1 && word(2) == entry_function_;
        break;
      case spv::OpSelectionMerge:
      case spv::OpLoopMerge:
        if (outermost_merge_ == 0) outermost_merge_ = word(1);
        break;
      case spv::OpLabel:
        if (outermost_merge_ == word(1)) outermost_merge_ = 0;
        break;
      case spv::OpReturn:
        may_have_returned_ |= in_entry_;
        break;
      case spv::OpStore:
        // Front ends store one in an arm for each || and &&, where it decides nothing.
        if (outermost_merge_ == 0) note_use(id(word(2)));
        return is_reached() && (id(word(1)).is_effect || completes(id(word(1))));
      default:
        return opcode >= spv::OpAtomicStore && opcode <= spv::OpAtomicXor && is_reached();
    }
    return false;
  }

 private:
  // `components` has a bit for each one of a vector type, or that a pointer covers; none for any other type, of which
  // any part counts as the whole.
  struct Id {
    std::uint32_t output = 0;  // the colour output that a pointer leads into
    std::uint8_t components = 0;
    std::uint8_t unwritten = 0;
    std::uint8_t selects = 0;  // the component that a constant indexes
    bool is_effect = false;    // to store through: a built-in, or a pointer to storage, or its type
    bool is_literal_bool = false;
  };

  Id& id(std::uint32_t value) { return value != 0 && value < ids_.size() ? ids_[value] : spare_ = {}; }

  static void note_part(Id& part, const Id& base, const Id& index) {
    if (base.output != 0) part = {.output = base.output, .components = index.selects};
  }

  void note_use(const Id& value) { branches_may_be_dead_ |= value.is_literal_bool; }

  [[nodiscard]] bool is_reached() const {
    const bool conditional = outermost_merge_ != 0 || may_have_returned_;
    return in_entry_ && !(conditional && branches_may_be_dead_);
  }

  bool completes(Id pointer) {
    if (pointer.output == 0) return false;
    Id& output = id(pointer.output);
    output.unwritten &= static_cast<std::uint8_t>(~pointer.components);
    return output.unwritten == 0;
  }

  std::vector<Id> ids_;
  Id spare_;
  std::uint32_t entry_points_ = 0;
  std::uint32_t entry_function_ = 0;
  std::uint32_t outermost_merge_ = 0;
  bool in_entry_ = false;
  bool has_literal_bools_ = false;
  bool branches_may_be_dead_ = false;
  bool may_have_returned_ = false;
};

}  // namespace

bool plainly_has_effect(std::span<const std::uint32_t> words) {
  // A module with very sparse ids is not worth a table.
  if (words.size() < kHeaderWords || words[kBoundWord] / 4 > words.size()) return false;
  EffectScan scan(words[kBoundWord]);
  for (words = words.subspan(kHeaderWords); !words.empty();) {
    const std::size_t length = words[0] >> spv::WordCountShift;
    if (length == 0 || length > words.size()) return false;
    if (scan.read(words.first(length))) return true;
    words = words.subspan(length);
  }
  return false;
}

}  // namespace whittle
