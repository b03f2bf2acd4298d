#include "novelty.h"

#include <algorithm>
#include <array>
#include <spirv/unified1/spirv.hpp>
#include <vector>

#include "spirv_tools.h"
#include "whittle/instructions.h"

namespace whittle {
namespace {

using Words = std::span<const std::uint32_t>;

constexpr std::uint32_t kNewestVersion = 0x10600;
constexpr std::uint32_t kVersionBits = 0xffff00;

// SPIRV-Tools has one result code for what its grammar lacks and for what is malformed, so only its message tells them
// apart. Each row is a message "<start><kind><middle><value>", and is pinned by a test.
struct UnknownThing {
  std::string_view start;
  std::string_view middle;
  std::string_view name;  // that goes between the kind and the value
};
constexpr auto kUnknownThings = std::to_array<UnknownThing>({
    {"Invalid opcode", ": ", "opcode "},
    {"Invalid extended instruction number", ": ", "extended instruction "},
    {"Invalid extended instruction import", " ", "the instruction set "},
    {"Invalid ", " operand: ", " "},
    {"Unknown ", " import version", " in a later version"},
});

// Of an extension that it does not know, the validator only warns, so it is shown each in a module without a fault.
bool is_unknown_extension(Words instruction) {
  constexpr std::uint32_t kCapability = 2U << spv::WordCountShift | spv::OpCapability;
  constexpr std::uint32_t kMemoryModel = 3U << spv::WordCountShift | spv::OpMemoryModel;
  constexpr auto kBefore = std::to_array<std::uint32_t>({spv::MagicNumber, kNewestVersion, 0, 1, 0, kCapability,
                                                         spv::CapabilityShader, kCapability, spv::CapabilityLinkage});
  constexpr auto kAfter =
      std::to_array<std::uint32_t>({kMemoryModel, spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  std::vector<std::uint32_t> probe;
  for (const Words part : {Words(kBefore), instruction, Words(kAfter)})
    probe.insert(probe.end(), part.begin(), part.end());
  spv_diagnostic raw = nullptr;
  const spv_result_t status =
      spvValidateBinary(make_context(SPV_ENV_UNIVERSAL_1_6).get(), probe.data(), probe.size(), &raw);
  const Diagnostic warning(raw);
  return status == SPV_SUCCESS && warning;
}

std::optional<std::string> find_unknown_extension(Words words) {
  for (const RawInstruction instruction : instructions_of(words)) {
    if (instruction.opcode() != spv::OpExtension || !is_unknown_extension(instruction.words())) continue;
    const Words operand = instruction.words_from(1);
    const std::string_view bytes(reinterpret_cast<const char*>(operand.data()), operand.size_bytes());
    return "the extension " + std::string(bytes.substr(0, bytes.find('\0')));
  }
  return std::nullopt;
}

std::optional<std::string> find_unknown_thing(std::string_view message) {
  // Later lines quote the module.
  message = message.substr(0, message.find('\n'));
  for (const auto& [start, middle, name] : kUnknownThings) {
    const std::size_t at = message.starts_with(start) ? message.find(middle, start.size()) : std::string_view::npos;
    if (at == std::string_view::npos) continue;
    const std::string_view kind = message.substr(start.size(), at - start.size());
    const std::string_view rest = message.substr(at + middle.size());
    const std::string_view value = rest.starts_with('\'') ? rest : rest.substr(0, rest.find_first_not_of("0123456789"));
    if (value.empty() && !rest.empty()) continue;
    return std::string(kind).append(name).append(value);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_novelty(Words words, std::string_view message) {
  if (words.size() < kSpirvHeaderWords || words[0] != spv::MagicNumber) return std::nullopt;
  if (const std::uint32_t version = words[1]; version > kNewestVersion && (version & ~kVersionBits) == 0) {
    return "SPIR-V " + std::to_string(version >> 16U) + "." + std::to_string(version >> 8U & 0xffU);
  }
  // An extension may lift any rule, so beside an unknown one no complaint counts.
  const std::optional<std::string> thing = find_unknown_thing(message);
  return thing ? thing : find_unknown_extension(words);
}

bool is_whole(Words words) {
  std::size_t filled = kSpirvHeaderWords;
  bool has_memory_model = false;
  bool awaits_function_end = false;
  for (const RawInstruction instruction : instructions_of(words)) {
    const std::uint32_t opcode = instruction.opcode();
    filled += instruction.size();
    if (opcode == spv::OpMemoryModel) has_memory_model = true;
    if (opcode == spv::OpEntryPoint || opcode == spv::OpFunction) awaits_function_end = true;
    if (opcode == spv::OpFunctionEnd) awaits_function_end = false;
  }
  return filled == words.size() && has_memory_model && !awaits_function_end;
}

}  // namespace whittle
