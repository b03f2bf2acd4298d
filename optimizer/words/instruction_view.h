// An instruction whose length and opcode have been checked. For words that have not, see whittle/instructions.h.
#pragma once

#include "words/grammar.h"

namespace whittle::optimizer {

class InstructionView {
 public:
  explicit InstructionView(const Word* words) : words_(words) {}

  [[nodiscard]] Word opcode() const { return opcode_of(words_[0]); }
  [[nodiscard]] Words words() const { return {words_, length_of(words_[0])}; }
  [[nodiscard]] const grammar::Opcode& layout() const { return grammar::find(opcode()); }
  [[nodiscard]] Id type() const { return layout().head == 3 ? id(1) : kNone; }
  [[nodiscard]] Id result() const { return layout().head >= 2 ? id(layout().head - 1U) : kNone; }
  [[nodiscard]] Words operands() const { return words().subspan(layout().head); }
  // These count words from the opcode's, as the specification's tables do.
  Word operator[](std::size_t index) const { return words_[index]; }
  [[nodiscard]] Id id(std::size_t index) const { return Id(words_[index]); }

 private:
  const Word* words_;
};

// Calls visit(id) for each id among the operands.
template <class Visit>
[[gnu::always_inline]] inline void for_each_id(Words operands, IdMask mask, Visit visit) {
  for (const Word operand : operands) {
    if (mask.is_id(0)) visit(Id(operand));
    mask = mask.rest();
  }
}

constexpr bool is_variable(Word opcode) { return opcode == spv::OpVariable || opcode == spv::OpUntypedVariableKHR; }
constexpr bool is_extended(Word opcode) {
  return opcode == spv::OpExtInst || opcode == spv::OpExtInstWithForwardRefsKHR;
}
constexpr bool is_typed_chain(Word opcode) {
  return opcode == spv::OpAccessChain || opcode == spv::OpInBoundsAccessChain;
}
constexpr bool is_name(Word opcode) { return opcode == spv::OpName || opcode == spv::OpMemberName; }
constexpr bool decorates_member(Word opcode) {
  return opcode == spv::OpMemberDecorate || opcode == spv::OpMemberDecorateString ||
         opcode == newer::OpMemberDecorateIdEXT;
}
constexpr bool decorates_with_ids(Word opcode) {
  return opcode == spv::OpDecorateId || opcode == newer::OpMemberDecorateIdEXT;
}
// Only one invocation sees such memory.
constexpr bool is_local_storage(Word storage_class) {
  return storage_class == spv::StorageClassFunction || storage_class == spv::StorageClassPrivate;
}

// The decoration and its operands.
inline Words decoration_in(InstructionView annotation) {
  return annotation.words().subspan(decorates_member(annotation.opcode()) ? 3 : 2);
}

inline Id initializer_of(InstructionView variable) {
  const std::size_t position = variable.opcode() == spv::OpVariable ? 4 : 5;
  return variable.words().size() > position ? variable.id(position) : kNone;
}

}  // namespace whittle::optimizer
