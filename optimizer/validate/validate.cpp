#include "whittle/validate.h"

#include <algorithm>
#include <array>
#include <memory>

namespace whittle {
namespace {

template <class T, void (*kDestroy)(T*)>
struct Destroyer {
  void operator()(T* object) const { kDestroy(object); }
};
template <class T, void (*kDestroy)(T*)>
using Owned = std::unique_ptr<T, Destroyer<T, kDestroy>>;
using Context = Owned<spv_context_t, spvContextDestroy>;
using Diagnostic = Owned<spv_diagnostic_t, spvDiagnosticDestroy>;

constexpr std::array kUniversalByMinor = {SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2,
                                          SPV_ENV_UNIVERSAL_1_3, SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5,
                                          SPV_ENV_UNIVERSAL_1_6};
constexpr std::array kVulkanByMinor = {SPV_ENV_VULKAN_1_0, SPV_ENV_VULKAN_1_1,           SPV_ENV_VULKAN_1_1,
                                       SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1_SPIRV_1_4, SPV_ENV_VULKAN_1_2,
                                       SPV_ENV_VULKAN_1_3};

Context make_context(spv_target_env environment) { return Context(spvContextCreate(environment)); }

std::optional<std::string> run_validator(std::span<const std::uint32_t> words, const Rules& rules, bool friendly_names,
                                         std::size_t* instruction = nullptr) {
  const Owned<spv_validator_options_t, spvValidatorOptionsDestroy> options(spvValidatorOptionsCreate());
  spvValidatorOptionsSetRelaxBlockLayout(options.get(), rules.relaxed_block_layout);
  spvValidatorOptionsSetUniformBufferStandardLayout(options.get(), rules.uniform_buffer_standard_layout);
  spvValidatorOptionsSetScalarBlockLayout(options.get(), rules.scalar_block_layout);
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(options.get(), rules.workgroup_scalar_block_layout);
  spvValidatorOptionsSetAllowLocalSizeId(options.get(), rules.local_size_id);
  spvValidatorOptionsSetAllowOffsetTextureOperand(options.get(), rules.offset_texture_operand);
  spvValidatorOptionsSetAllowVulkan32BitBitwise(options.get(), rules.any_width_bit_operations);
  spvValidatorOptionsSetFriendlyNames(options.get(), friendly_names);

  spv_const_binary_t binary{words.data(), words.size()};
  spv_diagnostic raw = nullptr;
  const spv_result_t status =
      spvValidateWithOptions(make_context(rules.environment).get(), options.get(), &binary, &raw);
  const Diagnostic diagnostic(raw);
  if (status == SPV_SUCCESS) return std::nullopt;
  if (instruction) *instruction = diagnostic ? diagnostic->position.index : 0;
  std::string message = diagnostic ? diagnostic->error : "the validator gave no message";
  message.erase(message.find_last_not_of(" \n") + 1);
  return message;
}

std::size_t minor_version(std::span<const std::uint32_t> words) {
  constexpr std::uint32_t kSwappedMagic = 0x03022307;
  if (words.size() < 2) return 0;
  const std::uint32_t minor = (words[1] >> (words[0] == kSwappedMagic ? 16U : 8U)) & 0xffU;
  return std::min<std::size_t>(minor, kVulkanByMinor.size() - 1);
}

}  // namespace

std::string fingerprint(const Rules& rules) {
  std::string text =
      std::string(spvSoftwareVersionDetailsString()) + ", " + spvTargetEnvDescription(rules.environment) + ", ";
  for (const bool rule : {rules.relaxed_block_layout, rules.uniform_buffer_standard_layout, rules.scalar_block_layout,
                          rules.workgroup_scalar_block_layout, rules.local_size_id, rules.offset_texture_operand,
                          rules.any_width_bit_operations}) {
    text += rule ? '1' : '0';
  }
  return text;
}

std::optional<std::string> find_fault(std::span<const std::uint32_t> words, const Rules& rules,
                                      std::size_t* instruction) {
  // Friendly names cost a second pass over the module, and only a message needs them.
  const std::optional<std::string> fault = run_validator(words, rules, false, instruction);
  return fault ? run_validator(words, rules, true).value_or(*fault) : fault;
}

Verdict find_rules(std::span<const std::uint32_t> words) {
  const std::size_t minor = minor_version(words);
  const auto with_every_feature = [](spv_target_env environment) {
    return Rules{environment, true, true, true, true, true, true, true};
  };
  const Rules plain = with_every_feature(kUniversalByMinor.at(minor));
  for (const Rules& rules :
       {Rules{.environment = kVulkanByMinor.at(minor)}, with_every_feature(SPV_ENV_VULKAN_1_3), plain}) {
    if (!run_validator(words, rules, false)) return {.rules = rules, .fault = {}};
  }
  return {.rules = std::nullopt, .fault = run_validator(words, plain, true).value_or("")};
}

Assembly assemble(std::string_view text, spv_target_env environment) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kVersionComment = "; Version: 1.";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (const std::size_t at = text.find(kVersionComment); at != std::string_view::npos) {
    const std::string_view minor = text.substr(at + kVersionComment.size(), 1);
    if (minor >= "0" && minor <= "6") environment = kUniversalByMinor.at(static_cast<std::size_t>(minor[0] - '0'));
  }
  spv_binary raw_binary = nullptr;
  spv_diagnostic raw_diagnostic = nullptr;
  spvTextToBinary(make_context(environment).get(), text.data(), text.size(), &raw_binary, &raw_diagnostic);
  const Owned<spv_binary_t, spvBinaryDestroy> binary(raw_binary);
  const Diagnostic diagnostic(raw_diagnostic);
  if (binary) return {.words = {binary->code, binary->code + binary->wordCount}, .fault = {}};
  if (!diagnostic) return {.words = {}, .fault = "the assembler gave no message"};
  return {.words = {},
          .fault = "line " + std::to_string(diagnostic->position.line + 1) + ", column " +
                   std::to_string(diagnostic->position.column + 1) + ": " + diagnostic->error};
}

std::optional<std::string> disassemble(std::span<const std::uint32_t> words) {
  spv_text raw = nullptr;
  spvBinaryToText(make_context(kUniversalByMinor.back()).get(), words.data(), words.size(),
                  SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT, &raw, nullptr);
  const Owned<spv_text_t, spvTextDestroy> text(raw);
  if (!text) return std::nullopt;
  return std::string(text->str, text->length);
}

}  // namespace whittle
