#include "core/shaders/input_fault.h"

#include <fmt/format.h>

#include <algorithm>
#include <spirv/unified1/spirv.hpp>
#include <unordered_map>
#include <utility>

#include "whittle/instructions.h"

namespace whittle {
namespace {

constexpr std::size_t kContextLines = 3;
constexpr std::size_t kContextColumns = 120;
// The oldest supported headers lack its name.
constexpr std::uint32_t kOpAbortKhr = 5121;

constexpr std::uint32_t first_word(std::size_t length, spv::Op opcode) {
  return static_cast<std::uint32_t>(length << spv::WordCountShift) | opcode;
}

// Turns the scalar specialization constants of a valid module into plain ones, and changes nothing else.
std::vector<std::uint32_t> freeze_constants(const Stage& stage) {
  const std::span<const std::uint32_t> words = stage.original_words();
  std::vector<std::uint32_t> frozen(words.begin(), words.begin() + kSpirvHeaderWords);
  std::unordered_map<std::uint32_t, const Constant*> values;  // by result id
  std::unordered_map<std::uint32_t, std::uint32_t> signed_widths;
  for (const RawInstruction instruction : instructions_of(words)) {
    const std::span<const std::uint32_t> in = instruction.words();
    const std::uint32_t opcode = instruction.opcode();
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

// A string may span lines, and a line that starts with a semicolon is a comment.
std::vector<std::string_view> instruction_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  bool quoted = false;
  for (std::size_t start = 0, at = 0; at < text.size(); ++at) {
    if (quoted && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      quoted = !quoted;
    } else if (text[at] == '\n' && !quoted) {
      if (text[start] != ';') lines.push_back(text.substr(start, at - start));
      start = at + 1;
    }
  }
  return lines;
}

}  // namespace

Verdict judge_in_context(std::span<const std::uint32_t> words, const Rules& rules) {
  Verdict verdict = judge(words, rules);
  const std::size_t failing = verdict.instruction;
  if (failing == 0) return verdict;
  const std::string text = disassemble(words).value_or("");
  const std::vector<std::string_view> lines = instruction_lines(text);
  if (failing > lines.size()) return verdict;
  verdict.fault.erase(verdict.fault.rfind("\n  "));
  const std::size_t last = std::min(failing + kContextLines, lines.size());
  for (std::size_t number = failing - std::min(failing - 1, kContextLines); number <= last; ++number) {
    const std::string_view line = lines[number - 1];
    verdict.fault += fmt::format("\n{} {:>4} {}", number == failing ? '>' : ' ', number,
                                 line.substr(0, std::min(line.find('\n'), kContextColumns)));
  }
  return verdict;
}

Verdict judge_input(const Rules& rules, const Stage& stage) {
  Verdict verdict = judge_in_context(stage.original_words(), rules);
  // A module on its own has not been given its constants yet.
  if (verdict.validity != Validity::kValid || stage.kind == 0) return verdict;
  const std::vector<std::uint32_t> frozen = freeze_constants(stage);
  if (std::ranges::equal(frozen, stage.original_words())) return verdict;
  verdict = judge_in_context(frozen, rules);
  if (verdict.validity == Validity::kInvalid) verdict.fault.insert(0, "once specialized: ");
  return verdict;
}

std::size_t count_broken_blocks(std::span<const std::uint32_t> words) {
  enum class Place : std::uint8_t { kModule, kBetweenBlocks, kBlock };
  Place place = Place::kModule;
  std::size_t broken = 0;
  const auto move = [&](Place from, Place to) { broken += std::exchange(place, to) != from ? 1 : 0; };
  auto at = instructions_of(words).begin();
  for (; at != InstructionRange::end(); ++at) {
    const std::uint32_t opcode = (*at).opcode();
    if (ends_block(opcode)) {
      move(Place::kBlock, Place::kBetweenBlocks);
    } else if (opcode == spv::OpLabel) {
      move(Place::kBetweenBlocks, Place::kBlock);
    } else if (opcode == spv::OpFunction) {
      move(Place::kModule, Place::kBetweenBlocks);
    } else if (opcode == spv::OpFunctionEnd) {
      move(Place::kBetweenBlocks, Place::kModule);
    } else if (place == Place::kBetweenBlocks) {
      const bool allowed = opcode == spv::OpFunctionParameter || opcode == spv::OpLine || opcode == spv::OpNoLine ||
                           opcode == spv::OpExtInst;
      broken += allowed ? 0 : 1;
    }
  }
  return broken + (place == Place::kModule && at.rest().empty() ? 0 : 1);
}

bool ends_block(std::uint32_t opcode) {
  switch (opcode) {
    case spv::OpBranch:
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpKill:
    case spv::OpReturn:
    case spv::OpReturnValue:
    case spv::OpUnreachable:
    case spv::OpTerminateInvocation:
    case spv::OpIgnoreIntersectionKHR:
    case spv::OpTerminateRayKHR:
    case spv::OpEmitMeshTasksEXT:
    case kOpAbortKhr:
      return true;
    default:
      return false;
  }
}

}  // namespace whittle
