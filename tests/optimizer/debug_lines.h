// glslang 12 puts a function's parameters on line 0, which newer validators reject.
#pragma once

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <whittle/instructions.h>

#include <set>
#include <spirv/unified1/spirv.hpp>
#include <vector>

namespace whittle::test {

// For glslang's output, in which no other set has an instruction with DebugLine's number.
inline std::vector<std::uint32_t> without_line_zero(std::span<const std::uint32_t> module) {
  std::vector<std::uint32_t> kept(module.begin(), module.begin() + kSpirvHeaderWords);
  std::set<std::uint32_t> zeros;
  for (const RawInstruction instruction : instructions_of(module)) {
    if (instruction.opcode() == spv::OpConstant && instruction.word(3) == 0) zeros.insert(instruction.word(2));
    const bool is_line =
        instruction.opcode() == spv::OpExtInst && instruction.word(4) == NonSemanticShaderDebugInfo100DebugLine;
    if (!is_line || !zeros.contains(instruction.word(6)))
      kept.insert(kept.end(), instruction.words().begin(), instruction.words().end());
  }
  return kept;
}

}  // namespace whittle::test
