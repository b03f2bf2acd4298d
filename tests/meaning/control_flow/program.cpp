#include "program.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "graph.h"

namespace whittle::test::control_flow {
namespace {

using End = Block::End;
using Names = std::vector<std::string>;

constexpr const char* kDeclarations = R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %f0 "main"
    OpExecutionMode %f0 LocalSize 1 1 1
    OpDecorate %flag0 SpecId 0 OpDecorate %flag1 SpecId 1 OpDecorate %number0 SpecId 2 OpDecorate %number1 SpecId 3
    OpDecorate %words ArrayStride 4 OpMemberDecorate %Data 0 Offset 0 OpDecorate %Data Block
    OpDecorate %data DescriptorSet 0 OpDecorate %data Binding 0
    %void = OpTypeVoid %bool = OpTypeBool %uint = OpTypeInt 32 0
    %to_local = OpTypePointer Function %uint %to_private = OpTypePointer Private %uint
    %Main = OpTypeFunction %void %Helper = OpTypeFunction %uint %uint %to_local
    %words = OpTypeRuntimeArray %uint %Data = OpTypeStruct %words
    %to_data = OpTypePointer StorageBuffer %Data %to_word = OpTypePointer StorageBuffer %uint
    %true = OpConstantTrue %bool %false = OpConstantFalse %bool
    %u0 = OpConstant %uint 0 %u1 = OpConstant %uint 1 %u2 = OpConstant %uint 2 %u3 = OpConstant %uint 3
    %u15 = OpConstant %uint 15 %u31 = OpConstant %uint 31
    %flag0 = OpSpecConstantTrue %bool %flag1 = OpSpecConstantFalse %bool
    %number0 = OpSpecConstant %uint 1 %number1 = OpSpecConstant %uint 2
    %data = OpVariable %to_data StorageBuffer %global = OpVariable %to_private Private %u3
)";

// What the end of a block can name.
struct Scope {
  Names numbers{"%u0", "%u1", "%u2", "%u3", "%number0", "%number1"};
  Names pointers{"%global"};
};

class FunctionWriter {
 public:
  // It may call the functions after it, up to `count`.
  FunctionWriter(Random& random, unsigned index, unsigned count)
      : random_(random),
        index_(index),
        count_(count),
        blocks_(generate_graph(random, index == 0 ? 10 : 5)),
        filled_(blocks_.size()) {}

  std::string write() {
    order_blocks(0);
    std::ranges::reverse(order_);
    for (Label from = 0; from < blocks_.size(); ++from) {
      for (const Label to : blocks_[from].targets) {
        if (std::ranges::count(filled_[to].predecessors, from) == 0) filled_[to].predecessors.push_back(from);
      }
    }
    for (const Label label : order_) fill(label);

    std::string text = index_ == 0
                           ? "%f0 = OpFunction %void None %Main\n"
                           : fmt::format(
                                 "%f{0} = OpFunction %uint {1} %Helper\n%f{0}_value = OpFunctionParameter %uint\n"
                                 "%f{0}_pointer = OpFunctionParameter %to_local\n",
                                 index_, random_.percent(10) ? "DontInline" : "None");
    for (const Label label : order_)
      text += fmt::format("{} = OpLabel\n{}{}", name(label), write_phis(label), filled_[label].code);
    for (Label label = 0; label < blocks_.size(); ++label) {
      if (!filled_[label].is_reached) text += fmt::format("{} = OpLabel\n{}", name(label), write_end(label));
    }
    return text + "OpFunctionEnd\n";
  }

 private:
  struct Filled {
    bool is_reached = false;
    std::vector<Label> predecessors;
    std::vector<Label> dominators;  // from the entry block to itself
    Scope scope;
    Names phis;
    std::string code;
  };

  [[nodiscard]] std::string name(Label label) const { return fmt::format("%f{}_b{}", index_, label); }
  std::string new_name() { return fmt::format("%f{}_v{}", index_, ++values_); }

  std::string emit(Label label, const std::string& instruction) {
    std::string result = new_name();
    filled_[label].code += fmt::format("{} = {}\n", result, instruction);
    return result;
  }

  // Any order will do that has each block after those that dominate it.
  void order_blocks(Label label) {
    if (std::exchange(filled_[label].is_reached, true)) return;
    std::vector<Label> targets = blocks_[label].targets;
    if (random_.percent(50)) std::ranges::reverse(targets);
    for (const Label target : targets) order_blocks(target);
    order_.push_back(label);
  }

  // The predecessors that have not been filled yet end back edges, and change nothing.
  void inherit_scope(Label label) {
    std::optional<std::vector<Label>> common;
    for (const Label from : filled_[label].predecessors) {
      const std::vector<Label>& above = filled_[from].dominators;
      if (above.empty()) continue;
      if (!common) common = above;
      common->erase(std::ranges::mismatch(*common, above).in1, common->end());
    }
    if (common) filled_[label].scope = filled_[common->back()].scope;
    filled_[label].dominators = common.value_or(std::vector<Label>());
    filled_[label].dominators.push_back(label);
  }

  // Mostly a recent one, so that values travel.
  std::string pick(const Names& names) {
    return random_.percent(60) ? names[names.size() - 1 - random_.below(std::min<std::size_t>(names.size(), 4))]
                               : random_.pick(names);
  }
  std::string number(Label label) { return pick(filled_[label].scope.numbers); }
  std::string masked(Label label, const char* mask) {
    return emit(label, fmt::format("OpBitwiseAnd %uint {} {}", number(label), mask));
  }

  void start_function() {
    Scope& scope = filled_[0].scope;
    for (const char* initial : {"%u1", "%u2"})
      locals_.push_back(emit(0, fmt::format("OpVariable %to_local Function {}", initial)));
    scope.pointers.insert(scope.pointers.end(), locals_.begin(), locals_.end());
    trace_ = emit(0, "OpAccessChain %to_word %data %u0 %u0");
    scope.numbers.push_back(emit(0, "OpLoad %uint " + emit(0, "OpAccessChain %to_word %data %u0 %u1")));
    if (index_ == 0) return;
    scope.numbers.push_back(fmt::format("%f{}_value", index_));
    scope.pointers.push_back(fmt::format("%f{}_pointer", index_));
  }

  void add_operation(Label label) {
    static constexpr std::array kArithmetic{"OpIAdd", "OpISub", "OpIMul", "OpBitwiseXor"};
    Scope& scope = filled_[label].scope;
    const std::string operand = number(label);
    const std::uint32_t choice = random_.below(100);
    if (choice < 20) {
      scope.numbers.push_back(emit(label, "OpLoad %uint " + pick(scope.pointers)));
    } else if (choice < 40) {
      filled_[label].code += fmt::format("OpStore {} {}\n", pick(scope.pointers), operand);
    } else if (choice < 46) {
      scope.pointers.push_back(emit(label, "OpAccessChain %to_word %data %u0 " + masked(label, "%u15")));
    } else if (choice < 54 && index_ + 1 < count_) {
      const unsigned callee = index_ + 1 + random_.below(count_ - index_ - 1);
      scope.numbers.push_back(
          emit(label, fmt::format("OpFunctionCall %uint %f{} {} {}", callee, operand, random_.pick(locals_))));
    } else {
      const std::string other = number(label);
      scope.numbers.push_back(emit(label, fmt::format("{} %uint {} {}", random_.pick(kArithmetic), operand, other)));
    }
  }

  void fill(Label label) {
    inherit_scope(label);
    if (label == 0) start_function();
    Filled& block = filled_[label];
    if (blocks_[label].continue_target) {
      block.code += fmt::format("{0}_next = OpIAdd %uint {0}_trips %u1\n", name(label));
      block.scope.numbers.push_back(name(label) + "_trips");
    }
    for (std::uint32_t phis = label == 0 ? 0 : random_.below(block.predecessors.size() > 1 ? 3 : 2); phis > 0; --phis) {
      block.phis.push_back(new_name());
      block.scope.numbers.push_back(block.phis.back());
    }
    for (std::uint32_t operations = random_.below(4); operations > 0; --operations) add_operation(label);
    if (blocks_[label].end == End::kReturn || random_.percent(50)) {
      const std::string scaled =
          emit(label, fmt::format("OpIMul %uint {} %u31", emit(label, "OpLoad %uint " + trace_)));
      const std::string sum = emit(label, fmt::format("OpIAdd %uint {} {}", scaled, number(label)));
      block.code += fmt::format("OpStore {} {}\n", trace_, sum);
    }
    block.code += write_end(label);
  }

  std::string write_phis(Label label) {
    const auto write_phi = [&](const std::string& result, const auto& value_from) {
      std::string text = result + " = OpPhi %uint";
      for (const Label from : filled_[label].predecessors) text += fmt::format(" {} {}", value_from(from), name(from));
      return text + "\n";
    };
    std::string text;
    if (blocks_[label].continue_target) {
      text = write_phi(name(label) + "_trips",
                       [&](Label from) { return from == blocks_[label].back_edge ? name(label) + "_next" : "%u0"; });
    }
    for (const std::string& phi : filled_[label].phis) text += write_phi(phi, [&](Label from) { return number(from); });
    return text;
  }

  std::string condition(Label label) {
    static constexpr std::array kKnown{"%flag0", "%flag1", "%flag0", "%flag1", "%true", "%false"};
    if (blocks_[label].end == End::kLoopTest)
      return emit(label,
                  fmt::format("OpULessThan %bool {}_trips {}", name(blocks_[label].tested_loop), masked(label, "%u3")));
    if (random_.percent(25)) return random_.pick(kKnown);
    const std::string test =
        emit(label, fmt::format("OpIEqual %bool {} %u0", masked(label, random_.percent(50) ? "%u1" : "%u2")));
    return random_.percent(25) ? emit(label, "OpLogicalNot %bool " + test) : test;
  }

  std::string write_terminator(Label label) {
    const std::vector<Label>& targets = blocks_[label].targets;
    switch (blocks_[label].end) {
      case End::kBranch:
        return "OpBranch " + name(targets[0]);
      case End::kConditional:
      case End::kLoopTest:
        return fmt::format("OpBranchConditional {} {} {}", condition(label), name(targets[0]), name(targets[1]));
      case End::kSwitch: {
        std::string text = fmt::format("OpSwitch {} {}", masked(label, "%u3"), name(targets[0]));
        for (std::size_t i = 1; i < targets.size(); ++i) text += fmt::format(" {} {}", i - 1, name(targets[i]));
        return text;
      }
      case End::kReturn:
        return index_ == 0 ? "OpReturn" : "OpReturnValue " + number(label);
      default:
        return "OpUnreachable";
    }
  }

  std::string write_end(Label label) {
    const Block& block = blocks_[label];
    const std::string terminator = write_terminator(label) + "\n";
    if (block.continue_target)
      return fmt::format("OpLoopMerge {} {} None\n{}", name(*block.merge), name(*block.continue_target), terminator);
    return block.merge ? fmt::format("OpSelectionMerge {} None\n{}", name(*block.merge), terminator) : terminator;
  }

  Random& random_;
  unsigned index_;
  unsigned count_;
  std::vector<Block> blocks_;
  std::vector<Filled> filled_;
  std::vector<Label> order_;
  Names locals_;
  std::string trace_;
  unsigned values_ = 0;
};

}  // namespace

std::string generate_program(Random& random) {
  std::string text = kDeclarations;
  const unsigned count = 1 + random.below(3);
  for (unsigned index = 0; index < count; ++index) text += FunctionWriter(random, index, count).write();
  return text;
}

}  // namespace whittle::test::control_flow
