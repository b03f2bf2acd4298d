#include "specialize/evaluate.h"

#include "specialize/arithmetic.h"

namespace whittle::optimizer {
namespace {

constexpr std::size_t kMaxCopiedMembers = 256;
constexpr std::size_t kMaxInsertDepth = 16;

// The components of a scalar or vector constant. A scalar fills all four, for operations that broadcast it.
struct Components {
  std::array<std::uint64_t, 4> bits;
  std::uint32_t count;  // 0 if it is something else
};

Components components_of_vector(const Graph& graph, Value value) {
  Components components{};
  const TypeInfo& info = graph.info_of(value);
  if (info.scalar_kind == TypeKind::kOther) return {};
  if (const std::optional<std::uint64_t> splat = splat_bits(graph, value)) {
    components.bits.fill(*splat);
  } else {
    if (graph[value].op != spv::OpConstantComposite || graph[value].count != info.length) return {};
    for (std::uint32_t i = 0; i < info.length; ++i) {
      if (!is_scalar_constant(graph, graph.operand(value, i))) return {};
      components.bits[i] = bits_of(graph, graph.operand(value, i));
    }
  }
  components.count = info.length;
  return components;
}

inline Components components_of(const Graph& graph, Value value) {
  if (!is_scalar_constant(graph, value)) return components_of_vector(graph, value);
  const std::uint64_t bits = bits_of(graph, value);
  return {.bits = {bits, bits, bits, bits}, .count = graph.info_of(value).scalar_kind != TypeKind::kOther ? 1U : 0U};
}

Value make_constant(Graph& graph, Value type, const std::array<std::uint64_t, 4>& bits) {
  const TypeInfo& info = graph.info(type);
  if (info.kind != TypeKind::kVector) return make_scalar(graph, type, bits[0]);
  std::array<Operand, 4> members{};
  for (std::uint32_t i = 0; i < info.length; ++i) members[i] = make_scalar(graph, info.element, bits[i]);
  return make_composite_constant(graph, type, Operands(members).first(info.length));
}

Value evaluate_components(Graph& graph, const Instruction& instruction) {
  const std::size_t own_operands = instruction.op == spv::OpExtInst ? kExtInstOwnOperands : 0;
  const Operands operands = instruction.operands.subspan(own_operands);
  const TypeInfo& result = graph.info(instruction.type);
  if (operands.empty() || operands.size() > 4 || result.scalar_kind == TypeKind::kOther) return kNone;
  std::array<Components, 4> inputs;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!instruction.mask.is_id(own_operands + i)) return kNone;
    inputs[i] = components_of(graph, operands[i]);
    if (inputs[i].count == 0) return kNone;
  }
  const TypeInfo& first = graph.info_of(operands[0]);
  const bool is_float = result.scalar_kind == TypeKind::kFloat || first.scalar_kind == TypeKind::kFloat;
  if (is_float && !allows_float_folding(instruction.traits)) return kNone;

  ScalarOperation operation{.op = own_operands != 0 ? kGlsl + instruction.operands[1].literal() : instruction.op,
                            .result_bits = result.bits,
                            .operand_bits = first.bits};
  std::array<std::uint64_t, 4> bits{};
  for (std::uint32_t component = 0; component < result.length; ++component) {
    for (std::size_t i = 0; i < operands.size(); ++i) operation.operands[i] = inputs[i].bits[component];
    const std::optional<std::uint64_t> outcome = is_float ? evaluate_float(operation) : evaluate_integer(operation);
    if (!outcome) return kNone;
    bits[component] = *outcome;
  }
  return make_constant(graph, instruction.type, bits);
}

Value evaluate_bitcast(Graph& graph, const Instruction& instruction) {
  const TypeInfo& from = graph.info_of(instruction.operands[0]);
  const TypeInfo& to = graph.info(instruction.type);
  const Components input = components_of(graph, instruction.operands[0]);
  if (input.count == 0 || to.scalar_kind == TypeKind::kOther || from.bits * from.length != to.bits * to.length)
    return kNone;
  const unsigned piece = std::min(from.bits, to.bits);
  std::array<std::uint64_t, 4> bits{};
  for (unsigned at = 0; at < to.bits * to.length; at += piece) {
    bits[at / to.bits] |= (input.bits[at / from.bits] >> (at % from.bits) & low_bits(piece)) << (at % to.bits);
  }
  const auto is_fragile = [](const TypeInfo& type, const std::array<std::uint64_t, 4>& numbers) {
    return type.scalar_kind == TypeKind::kFloat &&
           !std::ranges::all_of(numbers, [&](std::uint64_t number) { return is_ordinary_float(number, type.bits); });
  };
  return is_fragile(from, input.bits) || is_fragile(to, bits) ? kNone : make_constant(graph, instruction.type, bits);
}

Value evaluate_reduction(Graph& graph, const Instruction& instruction) {
  const Components input = components_of(graph, instruction.operands[0]);
  if (input.count == 0) return kNone;
  const auto set = std::count(input.bits.begin(), input.bits.begin() + input.count, 1);
  return make_scalar(graph, instruction.type, instruction.op == spv::OpAny ? set != 0 : set == input.count);
}

// A constant of `type` whose member i is member(i); kNone unless each is a constant.
template <class Member>
Value gather(Graph& graph, Value type, Member member) {
  const TypeInfo& info = graph.info(type);
  if (!info.is_composite() || info.length == 0 || info.length > kMaxCopiedMembers) return kNone;
  std::vector<Operand> members(info.length);
  for (std::uint32_t i = 0; i < members.size(); ++i) {
    members[i] = member(i);
    if (!graph[members[i]].is(Node::kConstant)) return kNone;
  }
  return make_composite_constant(graph, type, members);
}

Value insert(Graph& graph, Value object, Value composite, Operands indices) {
  if (indices.empty() || composite == kNone) return indices.empty() ? object : kNone;
  if (indices.size() > kMaxInsertDepth || indices[0].literal() >= graph.info_of(composite).length) return kNone;
  return gather(graph, graph.type_of(composite), [&](std::uint32_t i) {
    if (i == indices[0].literal() && indices.size() == 1) return object;
    const Value member = member_of_constant(graph, composite, i);
    return i == indices[0].literal() ? insert(graph, object, member, indices.subspan(1)) : member;
  });
}

Value evaluate_select(Graph& graph, const Instruction& instruction) {
  const Operands operands = instruction.operands;
  if (const std::optional<std::uint64_t> condition = splat_bits(graph, operands[0]))
    return operands[*condition != 0 ? 1 : 2];
  const Components conditions = components_of(graph, operands[0]);
  if (conditions.count != graph.info(instruction.type).length) return kNone;
  return gather(graph, instruction.type, [&](std::uint32_t i) {
    return member_of_constant(graph, operands[conditions.bits[i] != 0 ? 1 : 2], i);
  });
}

}  // namespace

Value evaluate(Graph& graph, const Instruction& instruction) {
  if (graph.info(instruction.type).storage_only) return kNone;
  const Operands operands = instruction.operands;
  switch (instruction.op) {
    case spv::OpCompositeExtract: {
      Value value = operands[0];
      for (const Operand index : operands.subspan(1)) value = member_of_constant(graph, value, index.literal());
      return value;
    }
    case spv::OpCompositeInsert:
      return insert(graph, operands[0], operands[1], operands.subspan(2));
    case spv::OpVectorShuffle: {
      const Word split = graph.info_of(operands[0]).length;
      if (split == 0) return kNone;
      return gather(graph, instruction.type, [&](std::uint32_t i) {
        const Word index = i + 2 < operands.size() ? operands[i + 2].literal() : ~Word{0};
        return index < split ? member_of_constant(graph, operands[0], index)
                             : member_of_constant(graph, operands[1], index - split);
      });
    }
    case spv::OpSelect:
      return evaluate_select(graph, instruction);
    case spv::OpBitcast:
      return evaluate_bitcast(graph, instruction);
    case spv::OpAny:
    case spv::OpAll:
      return evaluate_reduction(graph, instruction);
    default:
      return evaluate_components(graph, instruction);
  }
}

}  // namespace whittle::optimizer
