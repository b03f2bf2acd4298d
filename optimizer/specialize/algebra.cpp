// Identities of integers and booleans. Floats have none: even x * 1 may flush a denormal.
#include "analyse/opcodes.h"
#include "specialize/builder.h"
#include "specialize/evaluate.h"

namespace whittle::optimizer {
namespace {

constexpr auto kCommutative = std::to_array<Word>(
    {spv::OpIAdd, spv::OpIMul, spv::OpBitwiseAnd, spv::OpBitwiseOr, spv::OpBitwiseXor, spv::OpIEqual, spv::OpINotEqual,
     spv::OpLogicalEqual, spv::OpLogicalNotEqual, spv::OpLogicalOr, spv::OpLogicalAnd});
constexpr auto kDividing = std::to_array<Word>({spv::OpUDiv, spv::OpSDiv, spv::OpUMod, spv::OpSRem, spv::OpSMod});

}  // namespace

Value Builder::build(const Instruction& instruction) {
  if (is_verbatim(instruction.traits)) return graph_.append(instruction);
  if (!folds_) return add(instruction);
  const Operands operands = instruction.operands;
  std::size_t i = instruction.op == spv::OpExtInst ? kExtInstOwnOperands : 0;
  while (i < operands.size() && (!instruction.mask.is_id(i) || graph_[operands[i]].is(Node::kConstant))) ++i;
  if (i == operands.size()) {
    if (const Value constant = evaluate(graph_, instruction)) return constant;
  }
  const Value simpler = simplify(instruction);
  return simpler != kNone ? simpler : add(instruction);
}

Value Builder::rebuild(const Instruction& original, Word op, Operands operands, IdMask mask) {
  return add({.op = op,
              .type = original.type,
              .operands = operands,
              .mask = mask,
              .traits = rules_.of_replacement(original.traits),
              .source = original.source});
}

// The same operation, so it keeps every decoration.
Value Builder::add_with_operands(const Instruction& instruction, Operands operands) {
  Instruction changed = instruction;
  changed.operands = operands;
  return add(changed);
}

Value Builder::logical_not(Value condition) {
  return build({.op = spv::OpLogicalNot, .type = graph_.type_of(condition), .operands = operand_list(condition)});
}

Value Builder::stand_in(Value value, Traits original) {
  const Node node = graph_[value];
  if (may_stand_for(node.traits, original) || node.is(Node::kGlobal) || node.op == kOpSlotPointer) return value;
  const Value copy = graph_.append(
      {.op = spv::OpCopyObject, .type = node.type, .operands = operand_list(value), .traits = rules_.of_stand_in()},
      Node::kHasResult | (node.flags & (Node::kReadOnly | Node::kVolatile)));
  graph_[copy].point_into(node.variable());
  return copy;
}

Value Builder::simplify(const Instruction& instruction) {
  switch (instruction.op) {
    case spv::OpCompositeExtract:
      return simplify_extract(instruction);
    case spv::OpCompositeInsert:
      return simplify_insert(instruction);
    case spv::OpVectorShuffle:
      return simplify_shuffle(instruction);
    case spv::OpCompositeConstruct:
      return simplify_construct(instruction);
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic:
      return simplify_dynamic_index(instruction);
    case spv::OpSelect:
      return simplify_select(instruction);
    case spv::OpBitcast:
      return simplify_bitcast(instruction);
    case spv::OpLogicalNot:
    case spv::OpNot:
    case spv::OpSNegate: {
      const Value inner = instruction.operands[0];
      return graph_[inner].op == instruction.op ? if_of_type(graph_.operand(inner, 0), instruction.type) : kNone;
    }
    case spv::OpIAdd:
    case spv::OpISub:
    case spv::OpIMul:
    case spv::OpUDiv:
    case spv::OpSDiv:
    case spv::OpUMod:
    case spv::OpSRem:
    case spv::OpSMod:
    case spv::OpLogicalEqual:
    case spv::OpLogicalNotEqual:
    case spv::OpLogicalOr:
    case spv::OpLogicalAnd:
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic:
    case spv::OpShiftLeftLogical:
    case spv::OpBitwiseOr:
    case spv::OpBitwiseXor:
    case spv::OpBitwiseAnd:
      return simplify_binary(instruction);
    default:
      return is_among<opcodes::kIntegerComparison>(instruction.op) ? simplify_binary(instruction) : kNone;
  }
}

Value Builder::simplify_binary(const Instruction& instruction) {
  const Value a = instruction.operands[0];
  const Value b = instruction.operands[1];
  const TypeInfo& type = graph_.info(instruction.type);
  if (type.scalar_kind == TypeKind::kOther || type.storage_only) return kNone;
  if (a == b) return simplify_same_operands(instruction);
  if (graph_[a].op == spv::OpUndef) return build_with_zero(instruction, 0);
  if (graph_[b].op == spv::OpUndef && !is_among<kDividing>(instruction.op)) return build_with_zero(instruction, 1);
  const bool a_is_constant = graph_[a].is(Node::kConstant);
  const bool b_is_constant = graph_[b].is(Node::kConstant);
  if (a_is_constant != b_is_constant) {
    const Value simpler = a_is_constant ? simplify_with_constant(instruction, b, a, true)
                                        : simplify_with_constant(instruction, a, b, false);
    if (simpler != kNone) return simpler;
  }
  // One order for both spellings, with a constant last.
  if (is_among<kCommutative>(instruction.op) && !b_is_constant && (a_is_constant || a > b))
    return add_with_operands(instruction, operand_list(b, a));
  return kNone;
}

// Any value will do for an undefined operand. Drivers take zero for an unwritten variable, and fold what follows.
Value Builder::build_with_zero(const Instruction& instruction, std::size_t operand) {
  std::array operands{instruction.operands[0], instruction.operands[1]};
  operands.at(operand) = make_null(graph_, graph_.type_of(operands.at(operand)));
  Instruction defined = instruction;
  defined.operands = operands;
  return build(defined);
}

Value Builder::simplify_same_operands(const Instruction& instruction) {
  switch (instruction.op) {
    case spv::OpBitwiseAnd:
    case spv::OpBitwiseOr:
    case spv::OpLogicalAnd:
    case spv::OpLogicalOr:
      return if_of_type(instruction.operands[0], instruction.type);
    case spv::OpISub:
    case spv::OpBitwiseXor:
    case spv::OpINotEqual:
    case spv::OpLogicalNotEqual:
    case spv::OpULessThan:
    case spv::OpSLessThan:
    case spv::OpUGreaterThan:
    case spv::OpSGreaterThan:
      return make_splat(graph_, instruction.type, 0);
    case spv::OpIEqual:
    case spv::OpLogicalEqual:
    case spv::OpULessThanEqual:
    case spv::OpSLessThanEqual:
    case spv::OpUGreaterThanEqual:
    case spv::OpSGreaterThanEqual:
      return make_splat(graph_, instruction.type, 1);
    default:
      return kNone;
  }
}

Value Builder::simplify_with_constant(const Instruction& instruction, Value variable, Value constant,
                                      bool constant_is_first) {
  const std::optional<std::uint64_t> bits = splat_bits(graph_, constant);
  if (!bits) return kNone;
  const bool is_zero = *bits == 0;
  const bool is_one = *bits == 1;
  const bool is_all_ones = *bits == low_bits(graph_.info_of(constant).bits);
  const Value unchanged = if_of_type(variable, instruction.type);
  const auto known = [&](std::uint64_t result) { return make_splat(graph_, instruction.type, result); };
  switch (instruction.op) {
    case spv::OpIAdd:
    case spv::OpBitwiseXor:
      return is_zero ? unchanged : combine_constants(instruction, variable, constant);
    case spv::OpISub:
      return is_zero && !constant_is_first ? unchanged : kNone;
    case spv::OpIMul:
      return is_zero ? known(0) : is_one ? unchanged : combine_constants(instruction, variable, constant);
    case spv::OpUDiv:
    case spv::OpSDiv:
      return is_one && !constant_is_first ? unchanged : kNone;
    case spv::OpUMod:
      return is_one && !constant_is_first ? known(0) : kNone;
    case spv::OpBitwiseAnd:
    case spv::OpLogicalAnd:
      return is_zero ? known(0) : is_all_ones ? unchanged : combine_constants(instruction, variable, constant);
    case spv::OpBitwiseOr:
    case spv::OpLogicalOr:
      return is_zero ? unchanged : is_all_ones ? known(*bits) : combine_constants(instruction, variable, constant);
    case spv::OpShiftLeftLogical:
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic:
      return !is_zero ? kNone : constant_is_first ? known(0) : unchanged;
    case spv::OpLogicalEqual:
    case spv::OpLogicalNotEqual:
      return is_one == (instruction.op == spv::OpLogicalEqual) ? unchanged : logical_not(variable);
    case spv::OpIEqual:
    case spv::OpINotEqual:
      return compare_choice(instruction, variable, constant);
    case spv::OpULessThan:
    case spv::OpUGreaterThanEqual:
      return is_zero && !constant_is_first ? known(instruction.op == spv::OpUGreaterThanEqual ? 1 : 0) : kNone;
    case spv::OpUGreaterThan:
    case spv::OpULessThanEqual:
      return is_zero && constant_is_first ? known(instruction.op == spv::OpULessThanEqual ? 1 : 0) : kNone;
    default:
      return kNone;
  }
}

// (x op c1) op c2 is x op (c1 op c2). The inner operand has been through this rule, so it does not recurse.
Value Builder::combine_constants(const Instruction& instruction, Value variable, Value constant) {
  const Node inner = graph_[variable];
  if (inner.op != instruction.op || inner.type != instruction.type ||
      !allows_merging(inner.traits | instruction.traits))
    return kNone;
  const Value x = graph_.operand(variable, 0);
  const Value inner_constant = graph_.operand(variable, 1);
  if (!graph_[inner_constant].is(Node::kConstant) || graph_[x].op == instruction.op) return kNone;
  const Value both = evaluate(
      graph_, {.op = instruction.op, .type = instruction.type, .operands = operand_list(inner_constant, constant)});
  if (both == kNone) return kNone;
  return build({.op = instruction.op,
                .type = instruction.type,
                .operands = operand_list(x, both),
                .source = instruction.source});
}

// (c ? k1 : k2) == k, which is how front ends read back a boolean that they stored as a number.
Value Builder::compare_choice(const Instruction& instruction, Value variable, Value constant) {
  if (graph_[variable].op != spv::OpSelect || !allows_merging(graph_[variable].traits)) return kNone;
  const Value condition = if_of_type(graph_.operand(variable, 0), instruction.type);
  const std::optional<std::uint64_t> on_true = splat_bits(graph_, graph_.operand(variable, 1));
  const std::optional<std::uint64_t> on_false = splat_bits(graph_, graph_.operand(variable, 2));
  if (condition == kNone || !on_true || !on_false) return kNone;
  const bool wants_equal = instruction.op == spv::OpIEqual;
  const bool holds_on_true = (on_true == splat_bits(graph_, constant)) == wants_equal;
  const bool holds_on_false = (on_false == splat_bits(graph_, constant)) == wants_equal;
  if (holds_on_true == holds_on_false) return make_splat(graph_, instruction.type, holds_on_true ? 1 : 0);
  return holds_on_true ? condition : logical_not(condition);
}

Value Builder::simplify_select(const Instruction& instruction) {
  const Value condition = instruction.operands[0];
  const Value on_true = instruction.operands[1];
  const Value on_false = instruction.operands[2];
  if (const std::optional<std::uint64_t> known = splat_bits(graph_, condition)) return *known != 0 ? on_true : on_false;
  if (on_true == on_false) return on_true;
  if (graph_.type_of(condition) == instruction.type) {
    const std::optional<std::uint64_t> true_bits = splat_bits(graph_, on_true);
    const std::optional<std::uint64_t> false_bits = splat_bits(graph_, on_false);
    if (true_bits == 1U && false_bits == 0U) return condition;
    if (true_bits == 0U && false_bits == 1U) return logical_not(condition);
  }
  if (graph_[condition].op != spv::OpLogicalNot) return kNone;
  return add_with_operands(instruction, operand_list(graph_.operand(condition, 0), on_false, on_true));
}

Value Builder::simplify_bitcast(const Instruction& instruction) {
  const Value operand = instruction.operands[0];
  if (graph_.type_of(operand) == instruction.type) return operand;
  // Only through integers: a float in between may lose a denormal or a NaN's payload.
  if (graph_[operand].op != spv::OpBitcast || graph_.info_of(operand).scalar_kind != TypeKind::kInt) return kNone;
  return if_of_type(graph_.operand(operand, 0), instruction.type);
}

Value Builder::simplify_dynamic_index(const Instruction& instruction) {
  const Value vector = instruction.operands[0];
  const Value index = instruction.operands.back();
  if (graph_[index].op != spv::OpConstant || bits_of(graph_, index) >= graph_.info_of(vector).length) return kNone;
  const auto position = static_cast<Word>(bits_of(graph_, index));
  return instruction.op == spv::OpVectorExtractDynamic
             ? extract(vector, position, instruction.traits)
             : insert(instruction.operands[1], vector, position, instruction.traits);
}

}  // namespace whittle::optimizer
