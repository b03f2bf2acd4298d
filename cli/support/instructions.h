// A plain view of a module's instructions, for tools that look at a few opcodes.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "whittle/instructions.h"

namespace whittle::cli {

struct Instruction {
  spv::Op opcode;
  std::uint32_t offset;                     // in words, from the start of the module
  std::span<const std::uint32_t> operands;  // the result type and id among them

  // The string literal that begins at an operand.
  [[nodiscard]] std::string text(std::size_t first) const {
    if (first >= operands.size()) return {};
    const std::string_view bytes(reinterpret_cast<const char*>(&operands[first]), operands.subspan(first).size_bytes());
    return std::string(bytes.substr(0, bytes.find('\0')));
  }
};

// Stops at the first instruction that does not fit.
inline std::vector<Instruction> list_instructions(std::span<const std::uint32_t> words) {
  std::vector<Instruction> all;
  for (const RawInstruction raw : instructions_of(words)) {
    all.push_back(
        {static_cast<spv::Op>(raw.opcode()), static_cast<std::uint32_t>(raw.offset_in(words)), raw.words_from(1)});
  }
  return all;
}

}  // namespace whittle::cli
