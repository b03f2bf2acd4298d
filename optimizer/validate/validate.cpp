#include "whittle/validate.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "novelty.h"
#include "spirv_tools.h"

namespace whittle {
namespace {

constexpr std::array kUniversalByMinor = {SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2,
                                          SPV_ENV_UNIVERSAL_1_3, SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5,
                                          SPV_ENV_UNIVERSAL_1_6};
constexpr std::array kVulkanByMinor = {SPV_ENV_VULKAN_1_0, SPV_ENV_VULKAN_1_1,           SPV_ENV_VULKAN_1_1,
                                       SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1_SPIRV_1_4, SPV_ENV_VULKAN_1_2,
                                       SPV_ENV_VULKAN_1_3};

// Releases of SPIRV-Tools from before descriptor heaps lack these options. The template lets the compiler find out.
template <class Options>
void set_descriptor_layouts([[maybe_unused]] Options options, [[maybe_unused]] const Rules& rules) {
  if constexpr (requires { spvValidatorOptionsSetBufferDescriptorLayout(options, 0, 1); }) {
    const auto& [buffer, image, sampler, tensor] =
        std::tie(rules.buffer_descriptor, rules.image_descriptor, rules.sampler_descriptor, rules.tensor_descriptor);
    spvValidatorOptionsSetBufferDescriptorLayout(options, buffer.size, buffer.alignment);
    spvValidatorOptionsSetImageDescriptorLayout(options, image.size, image.alignment);
    spvValidatorOptionsSetSamplerDescriptorLayout(options, sampler.size, sampler.alignment);
    spvValidatorOptionsSetTensorDescriptorLayout(options, tensor.size, tensor.alignment);
  }
}

struct Answer {
  bool accepted = false;
  std::string message;  // a warning, if the module is accepted
  std::size_t position = 0;
};

Answer run_validator(std::span<const std::uint32_t> words, const Rules& rules, bool friendly_names) {
  const Owned<spv_validator_options_t, spvValidatorOptionsDestroy> options(spvValidatorOptionsCreate());
  spvValidatorOptionsSetRelaxBlockLayout(options.get(), rules.relaxed_block_layout);
  spvValidatorOptionsSetUniformBufferStandardLayout(options.get(), rules.uniform_buffer_standard_layout);
  spvValidatorOptionsSetScalarBlockLayout(options.get(), rules.scalar_block_layout);
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(options.get(), rules.workgroup_scalar_block_layout);
  spvValidatorOptionsSetAllowLocalSizeId(options.get(), rules.local_size_id);
  spvValidatorOptionsSetAllowOffsetTextureOperand(options.get(), rules.offset_texture_operand);
  spvValidatorOptionsSetAllowVulkan32BitBitwise(options.get(), rules.any_width_bit_operations);
  set_descriptor_layouts(options.get(), rules);
  spvValidatorOptionsSetFriendlyNames(options.get(), friendly_names);

  spv_const_binary_t binary{words.data(), words.size()};
  spv_diagnostic raw = nullptr;
  const spv_result_t status =
      spvValidateWithOptions(make_context(rules.environment).get(), options.get(), &binary, &raw);
  const Diagnostic diagnostic(raw);
  const bool accepted = status == SPV_SUCCESS;
  if (!diagnostic) return {.accepted = accepted, .message = accepted ? "" : "the validator gave no message"};
  std::string message = diagnostic->error;
  message.erase(message.find_last_not_of(" \n") + 1);
  return {.accepted = accepted, .message = std::move(message), .position = diagnostic->position.index};
}

// Friendly names cost a second pass over the module, and only a message needs them.
std::string friendly_message(std::span<const std::uint32_t> words, const Rules& rules) {
  return run_validator(words, rules, true).message;
}

Verdict to_verdict(std::span<const std::uint32_t> words, const Rules& rules, const Answer& answer) {
  const std::optional<Rules> passed = answer.accepted ? std::optional(rules) : std::nullopt;
  if (const auto novelty = answer.message.empty() ? std::nullopt : find_novelty(words, answer.message)) {
    if (!is_whole(words)) return {.validity = Validity::kInvalid, .fault = "the module is truncated or damaged"};
    return {.validity = Validity::kNotChecked,
            .fault = "it uses " + *novelty + ", which is newer than this build's validator (SPIRV-Tools " +
                     spvSoftwareVersionString() + ")",
            .rules = passed};
  }
  if (answer.accepted) return {.rules = passed};
  std::string message = friendly_message(words, rules);
  // The position means something else unless the message ends with an instruction.
  const bool quotes = message.find("\n  ") != std::string::npos;
  return {.validity = Validity::kInvalid, .fault = std::move(message), .instruction = quotes ? answer.position : 0};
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
  for (const auto& [size, alignment] :
       {rules.buffer_descriptor, rules.image_descriptor, rules.sampler_descriptor, rules.tensor_descriptor}) {
    text.append(", ").append(std::to_string(size)).append(":").append(std::to_string(alignment));
  }
  return text;
}

bool is_valid(std::span<const std::uint32_t> words, const Rules& rules) {
  return run_validator(words, rules, false).accepted;
}

std::optional<std::string> find_fault(std::span<const std::uint32_t> words, const Rules& rules) {
  if (is_valid(words, rules)) return std::nullopt;
  return friendly_message(words, rules);
}

std::string_view validity_name(Validity validity) {
  constexpr auto kNames = std::to_array<std::string_view>({"valid", "invalid", "not checked"});
  return kNames.at(static_cast<std::size_t>(validity));
}

Verdict judge(std::span<const std::uint32_t> words, const Rules& rules) {
  return to_verdict(words, rules, run_validator(words, rules, false));
}

Verdict find_rules(std::span<const std::uint32_t> words) {
  const std::size_t minor = minor_version(words);
  const auto with_every_feature = [](spv_target_env environment) {
    return Rules{environment, true, true, true, true, true, true, true};
  };
  for (const Rules& rules : {Rules{.environment = kVulkanByMinor.at(minor)}, with_every_feature(SPV_ENV_VULKAN_1_3)}) {
    if (const Answer answer = run_validator(words, rules, false); answer.accepted)
      return to_verdict(words, rules, answer);
  }
  return judge(words, with_every_feature(kUniversalByMinor.at(minor)));
}

Assembly assemble(std::string_view text, spv_target_env environment) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kVersionComment = "; Version: 1.";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (const std::size_t at = text.find(kVersionComment); at != std::string_view::npos) {
    const std::string_view minor = text.substr(at + kVersionComment.size(), 1);
    if (minor >= "7" && minor <= "9") {
      return {.words = {}, .fault = "SPIR-V 1." + std::string(minor) + " is newer than this build's assembler"};
    }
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
