#include "inspect/plain_effects.h"

#include <vector>

#include "analyse/opcodes.h"
#include "inspect/components.h"

namespace whittle::optimizer {
namespace {

class EffectScan {
 public:
  explicit EffectScan(std::size_t id_count) : ids_(id_count) {}

  // Gives true at an effect, or a store that completes an output.
  bool read(RawInstruction instruction) {
    const auto word = [&](std::size_t at) { return instruction.word(at); };
    const auto id = [&](std::size_t at) -> Facts& { return facts_of(word(at)); };
    switch (instruction.opcode()) {
      case spv::OpEntryPoint:
        ++entry_points_;
        entry_function_ = word(2);
        break;
      case spv::OpDecorate:
        if (word(2) == spv::DecorationBuiltIn) id(1).is_effect = true;
        break;
      case spv::OpTypeVector:
        id(1).components = components_of_vector(word(3));
        break;
      case spv::OpTypePointer:
        id(1).components = id(3).components;
        id(1).is_effect = word(2) == spv::StorageClassStorageBuffer || word(2) == spv::StorageClassUniform ||
                          word(2) == spv::StorageClassPhysicalStorageBuffer;
        break;
      case spv::OpConstant:
        if (word(3) < kMaxComponents) id(2).small_constant = static_cast<std::uint8_t>(word(3));
        break;
      case spv::OpConstantTrue:
      case spv::OpConstantFalse:
        id(2).is_literal_bool = has_literal_bools_ = true;
        break;
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse:
      case spv::OpSpecConstant:
        branches_may_be_dead_ = true;
        break;
      case spv::OpVariable:
        note_use(id(4));
        if (word(3) == spv::StorageClassOutput && !id(2).is_effect)
          id(2) = {.output = word(2), .components = id(1).components};
        break;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
        if (const Facts base = id(3); base.output != 0) {
          id(2) = {.output = base.output,
                   .components = components_at(facts_of(base.output).components, id(4).small_constant).value_or(0)};
        }
        id(2).is_effect = id(1).is_effect || id(3).is_effect;
        break;
      case spv::OpBranchConditional:
        note_use(id(1));
        break;
      case spv::OpFunctionCall:
        branches_may_be_dead_ |= has_literal_bools_;
        break;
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
        if (outermost_merge_ == 0) note_use(id(2));
        return is_reached() && (id(1).is_effect || completes(id(1)));
      default:
        return is_among<opcodes::kPlainEffects>(instruction.opcode()) && is_reached();
    }
    return false;
  }

 private:
  struct Facts {
    Word output = 0;                 // the colour output that a pointer leads into
    Components components = kWhole;  // that a type has, or a pointer covers
    Components written = 0;          // of an output
    std::optional<std::uint8_t> small_constant;
    bool is_effect = false;  // to store through: a built-in, or a pointer to storage, or its type
    bool is_literal_bool = false;
  };

  Facts& facts_of(Word id) { return id != 0 && id < ids_.size() ? ids_[id] : spare_ = {}; }

  void note_use(const Facts& value) { branches_may_be_dead_ |= value.is_literal_bool; }

  [[nodiscard]] bool is_reached() const {
    const bool conditional = outermost_merge_ != 0 || may_have_returned_;
    return in_entry_ && !(conditional && branches_may_be_dead_);
  }

  bool completes(Facts pointer) {
    if (pointer.output == 0) return false;
    Facts& output = facts_of(pointer.output);
    output.written |= pointer.components;
    return covers(output.written, output.components);
  }

  std::vector<Facts> ids_;
  Facts spare_;
  std::uint32_t entry_points_ = 0;
  Word entry_function_ = 0;
  Word outermost_merge_ = 0;
  bool in_entry_ = false;
  bool has_literal_bools_ = false;
  bool branches_may_be_dead_ = false;
  bool may_have_returned_ = false;
};

}  // namespace

bool finds_plain_effect(Words words) {
  // A module with very sparse ids is not worth a table.
  if (words.size() < kSpirvHeaderWords || words[kBoundWord] / 4 > words.size()) return false;
  EffectScan scan(words[kBoundWord]);
  return std::ranges::any_of(instructions_of(words),
                             [&](RawInstruction instruction) { return scan.read(instruction); });
}

}  // namespace whittle::optimizer
