// SPIRV-Tools' validator, assembler and disassembler. Every function may be called from any thread.
#pragma once

#include <spirv-tools/libspirv.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace whittle {

// What a module is checked against: an environment, and what the device's features allow beyond it.
struct Rules {
  spv_target_env environment = SPV_ENV_VULKAN_1_0;
  bool relaxed_block_layout = false;
  bool uniform_buffer_standard_layout = false;
  bool scalar_block_layout = false;
  bool workgroup_scalar_block_layout = false;
  bool local_size_id = false;
  bool offset_texture_operand = false;
  bool any_width_bit_operations = false;

  bool operator==(const Rules&) const = default;
};

// Equal texts mean equal verdicts: it names the validator's version and every rule.
std::string fingerprint(const Rules& rules);

// The validator's message, with the failing instruction; nothing if the module is valid.
// `instruction` gets that instruction's number, from 1, if the module could be parsed; 0 if none is named.
std::optional<std::string> find_fault(std::span<const std::uint32_t> words, const Rules& rules,
                                      std::size_t* instruction = nullptr);

struct Verdict {
  std::optional<Rules> rules;  // the strictest that the module passes
  std::string fault;           // if it passes none
};

// For a module with no device: tries Vulkan's rules, then those with every feature, then plain SPIR-V's.
Verdict find_rules(std::span<const std::uint32_t> words);

struct Assembly {
  std::vector<std::uint32_t> words;
  std::string fault;  // with its line and column; empty on success
};

// A "; Version: 1.N" comment, as the disassembler writes, overrides the environment's SPIR-V version.
Assembly assemble(std::string_view text, spv_target_env environment = SPV_ENV_UNIVERSAL_1_3);

// Nothing if the words cannot be parsed.
std::optional<std::string> disassemble(std::span<const std::uint32_t> words);

}  // namespace whittle
