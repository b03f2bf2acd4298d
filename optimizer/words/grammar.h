// The layout of each instruction, from tables that the build generates out of SPIRV-Headers' grammar.
#pragma once

#include <string>

#include "words/words.h"

namespace whittle::optimizer::grammar {

// "Operands" are the words after the opcode, the result type and the result id.
struct Opcode {
  IdMask plain_mask{};
  std::uint16_t fewest_operands = 0;
  std::uint16_t most_plain_operands = 0;  // up to this many, each operand is one id or one number
  std::uint16_t first_operand = 0;
  std::uint8_t operand_kinds = 0;
  std::uint8_t head = 0;  // words before the operands: 2 with a result, 3 with a type too; 0 for an unknown opcode
  bool is_type = false;
  bool is_declaration = false;  // a type, constant, annotation, mode, import or debug instruction
};

extern const Opcode kOpcodes[];
extern const std::uint16_t kOpcodeRows[];

inline const Opcode& find(Word opcode) { return kOpcodes[opcode < kOpcodeLimit ? kOpcodeRows[opcode] : 0]; }

std::string name(Word opcode);

IdMask decode_operands(Word opcode, Words operands);

// Refuses operands that are unknown, missing or in excess. The pairs of OpSwitch and OpGroupMemberDecorate
// are left to the caller, and count as literals.
inline IdMask id_mask(Word opcode, const Opcode& layout, Words operands) {
  if (operands.size() >= layout.fewest_operands && operands.size() <= layout.most_plain_operands)
    return layout.plain_mask;
  return decode_operands(opcode, operands);
}

// For an OpExtInst of OpenCL.DebugInfo.100, the one understood set that has literal operands.
IdMask opencl_debug_id_mask(Word instruction);

}  // namespace whittle::optimizer::grammar
