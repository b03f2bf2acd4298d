#include "ir/constants.h"

#include <limits>

namespace whittle::optimizer {
namespace {

// Larger or deeper variables stay in memory: every copy of one costs a value for each slot.
constexpr std::uint64_t kMaxSlots = 256;
constexpr std::uint8_t kMaxSplitDepth = 16;
constexpr std::uint64_t kMaxParts = 1U << 24U;

TypeInfo describe_number(const Program& program, const Instruction& instruction) {
  const Word bits = instruction.operands[0].literal();
  const bool is_float = instruction.op == spv::OpTypeFloat;
  // Floats that are not of IEEE 754, such as bfloat16, keep the kind kOther: they are moved and merged, never computed.
  const bool has_encoding = is_float && instruction.operands.size() > 1;
  if (has_encoding ? bits == 0 || bits > 64 : bits != 8 && bits != 16 && bits != 32 && bits != 64)
    refuse(Cause::kNotUnderstood, "a number type has an unusual width");
  TypeInfo info{.bits = static_cast<std::uint8_t>(bits), .has_floats = is_float, .length = 1};
  if (!is_float) {
    info.kind = TypeKind::kInt;
    info.is_signed = instruction.operands[1].literal() != 0;
    info.storage_only = (bits == 8 && !program.has_int8) || (bits == 16 && !program.has_int16);
  } else if (!has_encoding && bits != 8) {
    info.kind = TypeKind::kFloat;
    info.storage_only = bits == 16 && !program.has_float16;
  }
  info.scalar_kind = info.kind;
  info.mergeable = !info.storage_only;
  info.slots = info.mergeable ? 1 : 0;
  return info;
}

void add_members(TypeInfo& aggregate, const TypeInfo& member, std::uint64_t count, std::uint64_t& slots) {
  aggregate.mergeable &= member.mergeable;
  aggregate.storage_only |= member.storage_only;
  aggregate.may_change |= member.may_change;
  aggregate.depth = std::max<std::uint8_t>(aggregate.depth, std::min(member.depth, kMaxSplitDepth) + 1);
  aggregate.is_bulky |= member.is_bulky;
  aggregate.parts = static_cast<std::uint32_t>(std::min(aggregate.parts + member.parts * count, kMaxParts));
  slots += member.slots == 0 ? kMaxSlots + 1 : member.slots * count;
}

TypeInfo describe_aggregate(const Graph& graph, const Program& program, const Instruction& instruction) {
  TypeInfo info{.mergeable = true, .parts = 0};
  std::uint64_t slots = 0;
  if (instruction.op == spv::OpTypeStruct) {
    info.kind = TypeKind::kStruct;
    info.may_change =
        (program.definitions[instruction.source].flags & (Definition::kVolatile | Definition::kChangingInput)) != 0;
    info.length = static_cast<std::uint32_t>(instruction.operands.size());
    for (const Value member : instruction.operands) add_members(info, graph.info(member), 1, slots);
  } else {
    info.kind = TypeKind::kArray;
    info.element = instruction.operands[0];
    if (const Value length = instruction.operands[1]; graph[length].op == spv::OpConstant) {
      const TypeInfo& number = graph.info_of(length);
      const std::uint64_t bits = bits_of(graph, length);
      if (bits == 0 || (number.is_signed && sign_extend(bits, number.bits) < 0)) {
        refuse(Cause::kBadValues, "an array's length is not positive with these constants, which is invalid");
      }
      info.length = bits <= std::numeric_limits<std::uint32_t>::max() ? static_cast<std::uint32_t>(bits) : 0;
    }
    add_members(info, graph.info(info.element), info.length, slots);
    info.is_bulky = info.parts >= kBulkyParts;
  }
  info.slots = slots <= kMaxSlots && info.depth <= kMaxSplitDepth ? static_cast<std::uint32_t>(slots) : 0;
  return info;
}

// Cooperative matrices, and vectors of other than two to four components. No rule looks inside them.
TypeInfo describe_opaque_numbers(const TypeInfo& component) {
  return {
      .mergeable = !component.storage_only, .storage_only = component.storage_only, .has_floats = component.has_floats};
}

TypeInfo describe(const Graph& graph, const Program& program, const Instruction& instruction) {
  const Operands operands = instruction.operands;
  switch (instruction.op) {
    case spv::OpTypeBool:
      return {.kind = TypeKind::kBool,
              .scalar_kind = TypeKind::kBool,
              .bits = 1,
              .mergeable = true,
              .length = 1,
              .slots = 1};
    case spv::OpTypeInt:
    case spv::OpTypeFloat:
      return describe_number(program, instruction);
    case spv::OpTypeVector:
    case spv::OpTypeMatrix: {
      TypeInfo info = graph.info(operands[0]);
      const bool is_vector = instruction.op == spv::OpTypeVector;
      const Word length = operands[1].literal();
      const bool is_short = length >= 2 && length <= 4;
      if (is_vector && !is_short) return describe_opaque_numbers(info);
      if (!is_short || (is_vector ? info.bits == 0 || info.length != 1 : info.kind != TypeKind::kVector)) {
        refuse(Cause::kNotUnderstood, "a vector or matrix type has an unusual shape");
      }
      info.kind = is_vector ? TypeKind::kVector : TypeKind::kMatrix;
      info.length = length;
      info.element = operands[0];
      info.undef = kNone;
      if (!is_vector) {
        info.scalar_kind = TypeKind::kOther;
        info.bits = 0;
      }
      return info;
    }
    case spv::OpTypeArray:
    case spv::OpTypeStruct:
      return describe_aggregate(graph, program, instruction);
    case spv::OpTypeRuntimeArray:
      return {.may_change = graph.info(operands[0]).may_change};
    case spv::OpTypePointer:
    case spv::OpTypeUntypedPointerKHR: {
      const bool is_address = operands[0].literal() == spv::StorageClassPhysicalStorageBuffer;
      return {.kind = TypeKind::kPointer,
              .mergeable = is_address,
              .element = instruction.op == spv::OpTypePointer ? Value(operands[1]) : kNone,
              .slots = is_address ? 1U : 0U};
    }
    case spv::OpTypeCooperativeMatrixKHR:
    case spv::OpTypeCooperativeMatrixNV:
    case spv::OpTypeCooperativeVectorNV:  // also known as OpTypeVectorIdEXT
      return describe_opaque_numbers(graph.info(operands[0]));
    case spv::OpTypeTensorLayoutNV:
    case spv::OpTypeTensorViewNV:
      return {.mergeable = true};
    case spv::OpTypeImage:
    case spv::OpTypeSampler:
    case spv::OpTypeSampledImage:
      return {.is_handle = true};
    default:
      return {};
  }
}

}  // namespace

Value make_type(Graph& graph, const Program& program, const Instruction& type) {
  const bool is_nominal =
      type.op == spv::OpTypeStruct || type.op == spv::OpTypeArray || type.op == spv::OpTypeRuntimeArray ||
      (type.op == spv::OpTypePointer && (type.traits != Traits::kPlain || type.operands[1] == kNone)) ||
      (type.op == spv::OpTypeUntypedPointerKHR && type.traits != Traits::kPlain);
  const Value value = is_nominal ? graph.declare(type) : graph.intern(type);
  if (!graph[value].is_type()) graph[value].attach(graph.types.add(describe(graph, program, type)));
  return value;
}

Value bool_type(Graph& graph, const Program& program) {
  return make_type(graph, program, {.op = spv::OpTypeBool, .mask = kNoIds});
}

Value uint_type(Graph& graph, const Program& program) {
  return make_type(graph, program,
                   {.op = spv::OpTypeInt, .operands = operand_list(literal(32), literal(0)), .mask = kNoIds});
}

Value pointer_type(Graph& graph, const Program& program, spv::StorageClass storage_class, Value pointee) {
  return make_type(graph, program,
                   {.op = spv::OpTypePointer,
                    .operands = operand_list(literal(storage_class), pointee),
                    .mask = literals_then_ids(1)});
}

Value make_scalar(Graph& graph, Value type, std::uint64_t bits, Id source) {
  constexpr std::uint16_t kFlags = Node::kHasResult | Node::kConstant;
  const TypeInfo& info = graph.info(type);
  if (info.kind == TypeKind::kBool) {
    return graph.intern(
        {.op = (bits & 1U) != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, .type = type, .source = source}, kFlags);
  }
  if (info.bits == 0 || info.length != 1) refuse("a constant's type is not a scalar");
  bits = info.is_signed ? static_cast<std::uint64_t>(sign_extend(bits, info.bits)) : bits & low_bits(info.bits);
  const std::array words{literal(static_cast<Word>(bits)), literal(static_cast<Word>(bits >> 32U))};
  return graph.intern({.op = spv::OpConstant,
                       .type = type,
                       .operands = Operands(words).first(info.bits > 32 ? 2 : 1),
                       .mask = kNoIds,
                       .source = source},
                      kFlags);
}

Value make_splat(Graph& graph, Value type, std::uint64_t bits) {
  const TypeInfo info = graph.info(type);
  if (info.kind != TypeKind::kVector) return make_scalar(graph, type, bits);
  std::array<Operand, 4> components{};
  components.fill(make_scalar(graph, info.element, bits));
  return make_composite_constant(graph, type, Operands(components).first(info.length));
}

Value make_null(Graph& graph, Value type) {
  if (const TypeInfo& info = graph.info(type); info.bits != 0 && info.length == 1) return make_scalar(graph, type, 0);
  return graph.intern({.op = spv::OpConstantNull, .type = type}, Node::kHasResult | Node::kConstant);
}

Value make_undef(Graph& graph, Value type) {
  if (!graph[type].is_type()) refuse("a value's type is not a type");
  const TypeIndex index = graph[type].type_index();
  if (graph.types[index].undef == kNone) graph.types[index].undef = graph.declare({.op = spv::OpUndef, .type = type});
  return graph.types[index].undef;
}

Value make_composite_constant(Graph& graph, Value type, Operands members, Id source) {
  return graph.intern({.op = spv::OpConstantComposite, .type = type, .operands = members, .source = source},
                      Node::kHasResult | Node::kConstant);
}

std::optional<std::uint64_t> splat_bits(const Graph& graph, Value value) {
  if (!graph[value].is(Node::kConstant)) return std::nullopt;
  if (is_scalar_constant(graph, value)) return bits_of(graph, value);
  if (graph.info_of(value).kind != TypeKind::kVector) return std::nullopt;
  if (graph[value].op == spv::OpConstantNull) return 0;
  const Operands members = graph.operands(value);
  if (members.empty() || !is_scalar_constant(graph, members[0]) ||
      std::ranges::any_of(members, [&](Value member) { return member != members[0]; })) {
    return std::nullopt;
  }
  return bits_of(graph, members[0]);
}

Value member_of_constant(Graph& graph, Value value, std::uint64_t index) {
  const Value type = graph.member_type(graph.type_of(value), index);
  if (type == kNone || graph.info(type).storage_only) return kNone;
  switch (graph[value].op) {
    case spv::OpConstantNull:
      return graph.info(type).kind == TypeKind::kPointer ? kNone : make_null(graph, type);
    case spv::OpUndef:
      return make_undef(graph, type);
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite:
      return index < graph[value].count ? graph.operand(value, index) : kNone;
    case spv::OpConstantCompositeReplicateEXT:
    case spv::OpSpecConstantCompositeReplicateEXT:
      return graph.operand(value, 0);
    default:
      return kNone;
  }
}

}  // namespace whittle::optimizer
