#include "diagnostics/faults.h"

#include <fmt/format.h>

#include <spirv/unified1/spirv.hpp>
#include <unordered_map>

#include "common/folders.h"

namespace whittle {
namespace {

constexpr std::uintmax_t kMaxFaultBytes = std::uintmax_t{64} << 20U;
constexpr std::size_t kMaxFaults = 100;

constexpr std::uint32_t first_word(std::size_t length, spv::Op opcode) {
  return static_cast<std::uint32_t>(length << spv::WordCountShift) | opcode;
}

// Turns the scalar specialization constants of a valid module into plain ones, and changes nothing else.
std::vector<std::uint32_t> freeze_constants(const Stage& stage) {
  constexpr std::size_t kHeaderWords = 5;
  const std::span<const std::uint32_t> words = stage.original_words();
  std::vector<std::uint32_t> frozen(words.begin(), words.begin() + kHeaderWords);
  std::unordered_map<std::uint32_t, const Constant*> values;  // by result id
  std::unordered_map<std::uint32_t, std::uint32_t> signed_widths;
  for (std::size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const auto in = words.subspan(at, words[at] >> spv::WordCountShift);
    const std::uint32_t opcode = in[0] & spv::OpCodeMask;
    if (opcode == spv::OpDecorate && in[2] == spv::DecorationSpecId) {
      values[in[1]] = stage.find_constant(in[3]);
      continue;
    }
    if (opcode == spv::OpTypeInt && in[3] != 0) signed_widths[in[1]] = in[2];
    frozen.insert(frozen.end(), in.begin(), in.end());
    const auto out = std::span(frozen).last(in.size());
    if (opcode == spv::OpSpecConstantTrue || opcode == spv::OpSpecConstantFalse) {
      const Constant* value = values[in[2]];
      const bool truth = value ? value->bits != 0 : opcode == spv::OpSpecConstantTrue;
      out[0] = first_word(in.size(), truth ? spv::OpConstantTrue : spv::OpConstantFalse);
    } else if (opcode == spv::OpSpecConstant) {
      out[0] = first_word(in.size(), spv::OpConstant);
      const Constant* value = values[in[2]];
      if (!value) continue;
      const std::uint32_t width = signed_widths[in[1]];
      const std::uint64_t bits = width ? static_cast<std::uint64_t>(sign_extend(value->bits, width / 8)) : value->bits;
      out[3] = static_cast<std::uint32_t>(bits);
      if (out.size() > 4) out[4] = static_cast<std::uint32_t>(bits >> 32U);
    }
  }
  return frozen;
}

// Gives the folder, or nothing if it could not be written.
std::filesystem::path save_fault(const Device& device, const Stage& stage, std::string_view message) {
  if (state_folder().empty()) return {};
  const std::filesystem::path faults = state_folder() / "faults";
  const std::filesystem::path folder = faults / fmt::format("{}-{:.8}", stage.hash(), hash_text(stage.content()));
  const std::string text = fmt::format("whittle-fault 1\nWhittle {}\n{}\n{}\n", WHITTLE_VERSION,
                                       fingerprint(device.validator.rules()), message);
  const bool saved = os::write_file(folder / "original.spv", std::as_bytes(stage.original_words())) &&
                     os::write_file(folder / "rewritten.spv", std::as_bytes(std::span(stage.ruling.words))) &&
                     os::write_file(folder / "fault.txt", std::as_bytes(std::span(text)));
  prune_folder(faults, kMaxFaultBytes, kMaxFaults);
  return saved ? folder : std::filesystem::path();
}

}  // namespace

std::optional<std::string> find_input_fault(const Device& device, const Stage& stage) {
  if (!stage.shader) return std::nullopt;
  const Rules& rules = device.validator.rules();
  if (auto fault = find_fault(stage.original_words(), rules)) return fault;
  const auto fault = find_fault(freeze_constants(stage), rules);
  return fault ? std::optional("once specialized: " + *fault) : std::nullopt;
}

void report_own_fault(Device& device, const Stage& stage, const char* id, std::string_view what) {
  const std::string message = fmt::format("{}: the driver gets the original, because {}", describe(stage), what);
  const std::filesystem::path folder = save_fault(device, stage, message);
  device.instance.log.write(LogLevel::kError, id,
                            folder.empty() ? message + "\nThe modules could not be saved."
                                           : fmt::format("{}\nBoth modules are saved in {}", message, folder.string()));
}

}  // namespace whittle
