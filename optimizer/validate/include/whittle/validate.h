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

// Of one kind of descriptor in a descriptor heap, in bytes. The defaults are those of an unknown device.
struct DescriptorLayout {
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;

  bool operator==(const DescriptorLayout&) const = default;
};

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
  DescriptorLayout buffer_descriptor{};
  DescriptorLayout image_descriptor{};
  DescriptorLayout sampler_descriptor{};
  DescriptorLayout tensor_descriptor{};

  bool operator==(const Rules&) const = default;
};

// Equal texts mean equal verdicts: it names the validator's version and every rule.
std::string fingerprint(const Rules& rules);

// Whether the validator accepts the module.
bool is_valid(std::span<const std::uint32_t> words, const Rules& rules);

// The validator's message, with the failing instruction; nothing if it accepts the module. This is for code that must
// not be used unless it passes. Whether a module is to blame is for judge() to say.
std::optional<std::string> find_fault(std::span<const std::uint32_t> words, const Rules& rules);

enum class Validity : std::uint8_t {
  kValid,
  kInvalid,
  kNotChecked,  // the module uses something that the validator does not know
};

// "valid", "invalid" or "not checked".
std::string_view validity_name(Validity validity);

struct Verdict {
  Validity validity = Validity::kValid;
  std::string fault;            // the validator's message, or why the module is not checked
  std::size_t instruction = 0;  // the number, from 1, of the one with which that message ends; 0 if there is none
  std::optional<Rules> rules;   // under which the validator found no fault
};

// The words are in this machine's byte order.
Verdict judge(std::span<const std::uint32_t> words, const Rules& rules);

// For a module with no device: tries Vulkan's rules, then those with every feature, then plain SPIR-V's,
// and so finds the strictest that it passes.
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
