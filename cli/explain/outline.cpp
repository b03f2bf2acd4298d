#include "cli/explain/outline.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>
#include <array>

#include "cli/support/instructions.h"

namespace whittle::cli {
namespace {

constexpr std::array kScaffolding = {
    spv::OpNop,    spv::OpUndef,          spv::OpFunctionParameter, spv::OpVariable, spv::OpPhi,
    spv::OpLabel,  spv::OpSelectionMerge, spv::OpLoopMerge,         spv::OpBranch,   spv::OpBranchConditional,
    spv::OpSwitch, spv::OpReturn,         spv::OpUnreachable};

class Outliner {
 public:
  Outline read(std::span<const std::uint32_t> words) {
    for (const Instruction& instruction : list_instructions(words)) {
      if (!read_debug(instruction)) read_code(instruction);
    }
    return std::move(outline_);
  }

 private:
  // Each of these two says whether the instruction was its own.
  bool read_debug(const Instruction& instruction) {
    const std::span<const std::uint32_t> operands = instruction.operands;
    switch (instruction.opcode) {
      case spv::OpString:
      case spv::OpExtInstImport:
        strings_[operands[0]] = instruction.text(1);
        return true;
      case spv::OpName:
        names_[operands[0]] = instruction.text(1);
        return true;
      case spv::OpSource:
        if (operands.size() > 2) begin_source(operands[2], instruction.text(3));
        return true;
      case spv::OpSourceContinued:
        if (continued_ != nullptr) *continued_ += instruction.text(0);
        return true;
      case spv::OpLine:
        move_to(operands[0], operands[1]);
        return true;
      case spv::OpNoLine:
        line_ = 0;
        return true;
      case spv::OpExtInst:
      case spv::OpExtInstWithForwardRefsKHR:
        return read_extended(strings_[operands[2]], operands[1], operands[3], operands.subspan(4));
      default:
        return false;
    }
  }

  bool read_extended(std::string_view set, std::uint32_t result, std::uint32_t number,
                     std::span<const std::uint32_t> arguments) {
    // Versions after 100 only add to it.
    if (!set.starts_with("NonSemantic.Shader.DebugInfo.")) return set.find("DebugInfo") != std::string_view::npos;
    const auto argument = [&](std::size_t i) { return i < arguments.size() ? arguments[i] : 0; };
    if (number == NonSemanticShaderDebugInfo100DebugSource) {
      values_[result] = argument(0);
      begin_source(argument(0), strings_[argument(1)]);
    } else if (number == NonSemanticShaderDebugInfo100DebugSourceContinued && continued_ != nullptr) {
      *continued_ += strings_[argument(0)];
    } else if (number == NonSemanticShaderDebugInfo100DebugLine) {
      move_to(values_[argument(0)], values_[argument(1)]);
    } else if (number == NonSemanticShaderDebugInfo100DebugNoLine) {
      line_ = 0;
    }
    return true;
  }

  void read_code(const Instruction& instruction) {
    const spv::Op opcode = instruction.opcode;
    if (opcode == spv::OpConstant) {
      values_[instruction.operands[1]] = instruction.operands[2];
    } else if (opcode == spv::OpFunction) {
      const std::uint32_t id = instruction.operands[1];
      // glslang appends the parameters' types.
      const std::string name = names_[id].substr(0, names_[id].find('('));
      outline_.functions.push_back(name.empty() ? "%" + std::to_string(id) : name);
      in_function_ = true;
    } else if (opcode == spv::OpFunctionEnd) {
      in_function_ = false;
    } else if (opcode == spv::OpLabel) {
      line_ = 0;  // a line lasts to the end of its block
    } else if (in_function_ && std::ranges::count(kScaffolding, opcode) == 0) {
      outline_.steps.push_back(
          {instruction.offset, static_cast<std::uint32_t>(outline_.functions.size() - 1), file_, line_});
    }
  }

  SourceFile& file(std::uint32_t id) {
    const auto [entry, is_new] = outline_.files.try_emplace(id);
    if (is_new) entry->second.name = strings_[id];
    return entry->second;
  }

  // A module may carry the same text in both forms; the first is kept.
  void begin_source(std::uint32_t id, const std::string& text) {
    continued_ = file(id).text.empty() ? &(file(id).text = text) : nullptr;
  }

  void move_to(std::uint32_t id, std::uint32_t line) {
    file(id);
    file_ = id;
    line_ = line;
  }

  Outline outline_;
  std::map<std::uint32_t, std::string> strings_;
  std::map<std::uint32_t, std::string> names_;
  std::map<std::uint32_t, std::uint32_t> values_;  // of constants, and the file of each DebugSource
  std::string* continued_ = nullptr;
  bool in_function_ = false;
  std::uint32_t file_ = 0;
  std::uint32_t line_ = 0;
};

}  // namespace

Outline outline_of(std::span<const std::uint32_t> words) { return Outliner().read(words); }

}  // namespace whittle::cli
