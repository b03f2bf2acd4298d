// A plain view of a module's instructions, for tools that look at a few opcodes.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::cli {

inline constexpr std::size_t kHeaderWords = 5;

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
inline std::vector<Instruction> instructions_of(std::span<const std::uint32_t> words) {
  std::vector<Instruction> all;
  for (std::size_t at = kHeaderWords; at < words.size();) {
    const std::size_t count = words[at] >> spv::WordCountShift;
    if (count == 0 || count > words.size() - at) break;
    all.push_back({static_cast<spv::Op>(words[at] & spv::OpCodeMask), static_cast<std::uint32_t>(at),
                   words.subspan(at + 1, count - 1)});
    at += count;
  }
  return all;
}

}  // namespace whittle::cli
