#include "interpreter.h"

#include <whittle/instructions.h>

#include <spirv/unified1/spirv.hpp>
#include <stdexcept>

namespace whittle::test::control_flow {
namespace {

using Word = std::uint32_t;

constexpr Word kUndefined = 0xdeadbeef;
constexpr std::size_t kMaxBlocks = 10'000'000;

// Every value is one word. A pointer is an index into one memory, which starts with the buffer.
class Interpreter {
 public:
  Interpreter(std::span<const Word> module, std::span<const SpecValue> values, std::span<const Word> data)
      : values_(module[3], kUndefined), code_(module[3]), given_(module[3]), memory_(data.begin(), data.end()) {
    bool is_in_function = false;
    const InstructionRange instructions = instructions_of(module);
    for (auto at = instructions.begin(); at != InstructionRange::end(); ++at) {
      const RawInstruction instruction = *at;
      is_in_function |= instruction.opcode() == spv::OpFunction;
      if (instruction.opcode() == spv::OpFunction) code_.at(instruction.word(2)) = std::next(at);
      if (instruction.opcode() == spv::OpLabel) code_.at(instruction.word(1)) = std::next(at);
      if (!is_in_function) declare(instruction, values);
    }
  }

  std::vector<Word> run() {
    call(entry_, {});
    memory_.resize(buffer_size_);
    return memory_;
  }

 private:
  void declare(RawInstruction instruction, std::span<const SpecValue> values) {
    const Word result = instruction.word(2);
    switch (instruction.opcode()) {
      case spv::OpEntryPoint:
        entry_ = instruction.word(2);
        break;
      case spv::OpDecorate:
        for (const SpecValue& value : values) {
          if (instruction.word(2) == spv::DecorationSpecId && value.id == instruction.word(3))
            given_.at(instruction.word(1)) = static_cast<Word>(value.bits);
        }
        break;
      case spv::OpConstantTrue:
      case spv::OpSpecConstantTrue:
        values_.at(result) = given_.at(result).value_or(1);
        break;
      case spv::OpConstantFalse:
      case spv::OpSpecConstantFalse:
      case spv::OpConstant:
      case spv::OpSpecConstant:
        values_.at(result) = given_.at(result).value_or(instruction.word(3));
        break;
      case spv::OpVariable:
        values_.at(result) = compute(instruction);
        break;
      default:
        break;
    }
  }

  Word compute(RawInstruction instruction) {
    const auto operand = [&](std::size_t index) { return values_.at(instruction.word(3 + index)); };
    switch (instruction.opcode()) {
      case spv::OpVariable:
        if (instruction.word(3) == spv::StorageClassStorageBuffer) return 0;
        memory_.push_back(operand(1));
        return static_cast<Word>(memory_.size() - 1);
      case spv::OpAccessChain:
        return operand(2);
      case spv::OpLoad:
        return memory_.at(operand(0));
      case spv::OpFunctionCall:
        return call(instruction.word(3), instruction.words_from(4));
      case spv::OpSelect:
        return operand(operand(0) != 0 ? 1 : 2);
      case spv::OpIAdd:
        return operand(0) + operand(1);
      case spv::OpISub:
        return operand(0) - operand(1);
      case spv::OpIMul:
        return operand(0) * operand(1);
      case spv::OpBitwiseAnd:
        return operand(0) & operand(1);
      case spv::OpBitwiseXor:
        return operand(0) ^ operand(1);
      case spv::OpIEqual:
        return operand(0) == operand(1);
      case spv::OpULessThan:
        return operand(0) < operand(1);
      case spv::OpLogicalNot:
        return operand(0) == 0;
      default:
        throw std::runtime_error("cannot execute opcode " + std::to_string(instruction.opcode()));
    }
  }

  [[nodiscard]] Word target_of(RawInstruction branch) const {
    if (branch.opcode() == spv::OpBranch) return branch.word(1);
    const Word selector = values_.at(branch.word(1));
    if (branch.opcode() == spv::OpBranchConditional) return branch.word(selector != 0 ? 2 : 3);
    for (std::size_t i = 3; i < branch.size(); i += 2) {
      if (branch.word(i) == selector) return branch.word(i + 1);
    }
    return branch.word(2);
  }

  // All phis of a block read before any writes.
  InstructionRange::Iterator enter(Word label, Word from) {
    if (++blocks_ > kMaxBlocks) throw std::runtime_error("it does not end");
    std::vector<std::pair<Word, Word>> results;
    InstructionRange::Iterator at = code_.at(label);
    for (; (*at).opcode() == spv::OpPhi; ++at) {
      for (std::size_t i = 3; i < (*at).size(); i += 2) {
        if ((*at).word(i + 1) == from) results.emplace_back((*at).word(2), values_.at((*at).word(i)));
      }
    }
    for (const auto& [id, value] : results) values_.at(id) = value;
    return at;
  }

  Word call(Word function, std::span<const Word> arguments) {
    InstructionRange::Iterator at = code_.at(function);
    for (const Word argument : arguments) values_.at((*at++).word(2)) = values_.at(argument);
    for (Word block = (*at++).word(1);;) {
      const RawInstruction instruction = *at++;
      switch (instruction.opcode()) {
        case spv::OpReturn:
        case spv::OpReturnValue:
          return values_.at(instruction.word(1));
        case spv::OpBranch:
        case spv::OpBranchConditional:
        case spv::OpSwitch: {
          const Word target = target_of(instruction);
          at = enter(target, block);
          block = target;
          break;
        }
        case spv::OpStore:
          memory_.at(values_.at(instruction.word(1))) = values_.at(instruction.word(2));
          break;
        case spv::OpSelectionMerge:
        case spv::OpLoopMerge:
          break;
        default:
          values_.at(instruction.word(2)) = compute(instruction);
      }
    }
  }

  std::vector<Word> values_;                      // by id
  std::vector<InstructionRange::Iterator> code_;  // what follows each function and label
  std::vector<std::optional<Word>> given_;
  std::vector<Word> memory_;
  std::size_t buffer_size_ = memory_.size();
  Word entry_ = 0;
  std::size_t blocks_ = 0;
};

}  // namespace

std::vector<Word> interpret(std::span<const Word> module, std::span<const SpecValue> values,
                            std::span<const Word> data) {
  return Interpreter(module, values, data).run();
}

}  // namespace whittle::test::control_flow
