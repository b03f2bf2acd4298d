// Rules that see through the making and taking apart of composites.
#include "specialize/builder.h"

namespace whittle::optimizer {
namespace {

// Chains are followed only this far, which keeps long ones linear.
constexpr int kMaxHops = 16;
constexpr std::size_t kMaxPath = 8;
constexpr Word kUndefinedLane = ~Word{0};  // in a shuffle
constexpr IdMask kOneId = ids_then_literals(1);
constexpr IdMask kTwoIds = ids_then_literals(2);

// A short vector can be made from long ones, which have no known length.
bool have_lanes(const Graph& graph, Operands parts) {
  return std::ranges::all_of(parts, [&](Value part) { return graph.info_of(part).length != 0; });
}

}  // namespace

Value Builder::extract(Value composite, Word index, Traits traits) {
  const Value type = graph_.member_type(graph_.type_of(composite), index);
  if (type == kNone) refuse("a value does not have its variable's type");
  return build({.op = spv::OpCompositeExtract,
                .type = type,
                .operands = operand_list(composite, literal(index)),
                .mask = kOneId,
                .traits = rules_.of_contents(traits)});
}

Value Builder::insert(Value object, Value composite, Word index, Traits traits) {
  return build({.op = spv::OpCompositeInsert,
                .type = graph_.type_of(composite),
                .operands = operand_list(object, composite, literal(index)),
                .mask = kTwoIds,
                .traits = rules_.of_contents(traits)});
}

Builder::Lane Builder::trace(Value vector, Word index) {
  for (int hop = 0; hop < kMaxHops; ++hop) {
    const Node& node = graph_[vector];
    const Operands operands = graph_.operands(vector);
    if (node.is(Node::kGlobal)) {
      const Value member = member_of_constant(graph_, vector, index);
      return member != kNone ? Lane{member} : Lane{vector, index};
    }
    if (node.op == spv::OpCompositeInsert && operands.size() == 3) {
      if (operands[2].literal() == index) return {Value(operands[0])};
      vector = operands[1];
    } else if (node.op == spv::OpVectorShuffle && index < operands.size() - 2 &&
               have_lanes(graph_, operands.first(2))) {
      const Word split = graph_.info_of(operands[0]).length;
      const Word chosen = operands[index + 2].literal();
      if (chosen == kUndefinedLane) break;
      vector = operands[chosen < split ? 0 : 1];
      index = chosen < split ? chosen : chosen - split;
    } else if (node.op == spv::OpCompositeConstruct && have_lanes(graph_, operands)) {
      const auto part = std::ranges::find_if(operands, [&, rest = index](Value each) mutable {
        const Word length = graph_.info_of(each).length;
        index = rest;
        rest -= length;
        return index < length;
      });
      if (part == operands.end()) refuse("a vector is made of too few components");
      if (graph_.info_of(*part).kind != TypeKind::kVector) return {Value(*part)};
      vector = *part;
    } else {
      break;
    }
  }
  return {vector, index};
}

Builder::Lane Builder::in_vector(Lane lane) const {
  const Node& node = graph_[lane.value];
  const bool is_extracted = lane.index == Lane::kScalar && node.op == spv::OpCompositeExtract && node.count == 2 &&
                            graph_.info_of(graph_.operand(lane.value, 0)).kind == TypeKind::kVector;
  return is_extracted ? Lane{graph_.operand(lane.value, 0), graph_.literal_operand(lane.value, 1)} : lane;
}

Value Builder::leading_part(std::span<const Lane> lanes) const {
  const Lane first = in_vector(lanes[0]);
  const Word length = graph_.info_of(first.value).length;
  bool is_whole = first.index == 0 && length - 1 < lanes.size();
  for (Word i = 1; is_whole && i < length; ++i) is_whole = in_vector(lanes[i]) == Lane{first.value, i};
  if (is_whole) return first.value;
  return lanes[0].index == Lane::kScalar && graph_.info_of(lanes[0].value).length == 1 ? lanes[0].value : kNone;
}

// The vector with these lanes, if one instruction at most can make it. Any value would do for an undefined lane, but a
// driver can drop what is computed from it only if it stays undefined or, among integers, becomes zero.
Value Builder::assemble(const Instruction& original, Lanes lanes) {
  const TypeInfo type = graph_.info(original.type);
  const auto used = std::span(lanes).first(type.length);
  const auto is_undefined = [&](Lane lane) { return graph_[lane.value].op == spv::OpUndef; };
  if (std::ranges::all_of(used, is_undefined)) return make_undef(graph_, original.type);
  if (type.scalar_kind == TypeKind::kInt && std::ranges::any_of(used, is_undefined))
    std::ranges::replace_if(used, is_undefined, Lane{make_scalar(graph_, type.element, 0)});
  std::array<Value, 2> sources{};
  std::array<Operand, 6> shuffle{};
  bool fits_shuffle = true;
  bool is_identity = true;
  bool all_constants = true;
  for (std::size_t i = 0; i < used.size(); ++i) {
    all_constants &= used[i].index == Lane::kScalar && graph_[used[i].value].is(Node::kConstant);
    const Lane lane = in_vector(used[i]);
    const std::size_t side = sources[0] == kNone || sources[0] == lane.value ? 0 : 1;
    fits_shuffle &= lane.index != Lane::kScalar && (sources[side] == kNone || sources[side] == lane.value);
    is_identity &= side == 0 && lane.index == i;
    sources[side] = lane.value;
    shuffle[i + 2] = literal(lane.index + (side == 0 ? 0 : graph_.info_of(sources[0]).length));
  }
  if (fits_shuffle && is_identity && graph_.type_of(sources[0]) == original.type) return sources[0];
  if (fits_shuffle) {
    shuffle[0] = sources[0];
    shuffle[1] = sources[sources[1] != kNone ? 1 : 0];
    return rebuild(original, spv::OpVectorShuffle, Operands(shuffle).first(used.size() + 2), kTwoIds);
  }
  std::array<Operand, 4> parts{};
  std::size_t count = 0;
  for (std::span<const Lane> rest = used; !rest.empty(); rest = rest.subspan(graph_.info_of(parts[count++]).length)) {
    parts[count] = leading_part(rest);
    if (parts[count] == kNone) return kNone;
  }
  return all_constants ? make_composite_constant(graph_, original.type, Operands(parts).first(count))
                       : rebuild(original, spv::OpCompositeConstruct, Operands(parts).first(count));
}

Value Builder::simplify_extract(const Instruction& instruction) {
  Value composite = instruction.operands[0];
  Operands path = instruction.operands.subspan(1);
  if (path.empty() || path.size() > kMaxPath || graph_.info_of(composite).storage_only) return kNone;
  for (int hop = 0; hop < kMaxHops && !path.empty(); ++hop) {
    const Node& node = graph_[composite];
    const TypeInfo& type = graph_.info(node.type);
    if (!type.is_composite() || path[0].literal() >= type.length) break;
    const Operands operands = graph_.operands(composite);
    if (type.kind == TypeKind::kVector) {
      const Lane lane = trace(composite, path[0].literal());

      if (lane.index == Lane::kScalar) return lane.value;
      if (lane.value != composite)
        return rebuild(instruction, spv::OpCompositeExtract, operand_list(lane.value, literal(lane.index)), kOneId);
      break;
    }
    if (node.op == spv::OpCompositeInsert) {
      const Operands written = operands.subspan(2);
      const auto [written_rest, path_rest] = std::ranges::mismatch(written, path);
      if (written_rest != written.end() && path_rest == path.end()) break;
      composite = operands[written_rest == written.end() ? 0 : 1];
      if (written_rest == written.end()) path = path.subspan(written.size());
      continue;
    }
    const bool is_built = node.op == spv::OpCompositeConstruct && operands.size() == type.length;
    const Value member = is_built                 ? Value(operands[path[0].literal()])
                         : node.is(Node::kGlobal) ? member_of_constant(graph_, composite, path[0].literal())
                                                  : kNone;
    if (member == kNone) break;
    composite = member;
    path = path.subspan(1);
  }
  if (path.empty()) return composite;

  // One instruction with the whole path leaves an extract in between unused.
  std::array<Operand, 2 * kMaxPath + 1> operands{composite};
  std::size_t count = 1;
  if (const Node& node = graph_[composite]; node.op == spv::OpCompositeExtract && node.count <= kMaxPath &&
                                            allows_merging(node.traits) && graph_.info(node.type).is_aggregate() &&
                                            !graph_.info_of(graph_.operand(composite, 0)).storage_only) {
    count = node.count;
    std::ranges::copy(graph_.operands(composite), operands.begin());
  }
  if (operands[0] == instruction.operands[0]) return kNone;
  std::ranges::copy(path, operands.begin() + static_cast<std::ptrdiff_t>(count));
  return rebuild(instruction, spv::OpCompositeExtract, Operands(operands).first(count + path.size()), kOneId);
}

Value Builder::simplify_insert(const Instruction& instruction) {
  const Operands operands = instruction.operands;
  const TypeInfo type = graph_.info(instruction.type);
  if (operands.size() != 3 || operands[2].literal() >= type.length || type.storage_only ||
      graph_.type_of(operands[1]) != instruction.type)
    return kNone;
  const Value object = operands[0];
  Value composite = operands[1];
  const Word index = operands[2].literal();
  if (type.kind == TypeKind::kVector) {
    Lanes lanes;
    for (Word i = 0; i < type.length; ++i) lanes[i] = i == index ? Lane{object} : trace(composite, i);
    if (const Value whole = assemble(instruction, lanes)) return whole;
  } else if (type.kind == TypeKind::kMatrix &&
             (graph_[composite].is(Node::kGlobal) || graph_[composite].op == spv::OpCompositeConstruct)) {
    std::array<Operand, 4> columns{};
    for (Word i = 0; i < type.length; ++i) columns[i] = i == index ? object : extract(composite, i);
    return build({.op = spv::OpCompositeConstruct,
                  .type = instruction.type,
                  .operands = Operands(columns).first(type.length),
                  .traits = rules_.of_contents(instruction.traits)});
  }
  if (graph_[composite].op != spv::OpCompositeInsert || graph_[composite].count < 3 ||
      graph_.literal_operand(composite, 2) != index)
    return kNone;
  composite = graph_.operand(composite, 1);
  return rebuild(instruction, spv::OpCompositeInsert, operand_list(object, composite, literal(index)), kTwoIds);
}

Value Builder::simplify_shuffle(const Instruction& instruction) {
  const Operands operands = instruction.operands;
  const TypeInfo& type = graph_.info(instruction.type);
  if (type.kind != TypeKind::kVector || type.storage_only || operands.size() != type.length + 2 ||
      !have_lanes(graph_, operands.first(2)))
    return kNone;
  const Word split = graph_.info_of(operands[0]).length;
  Lanes lanes;
  for (std::size_t i = 2; i < operands.size(); ++i) {
    const Word chosen = operands[i].literal();
    if (chosen == kUndefinedLane) return kNone;
    lanes[i - 2] = chosen < split ? trace(operands[0], chosen) : trace(operands[1], chosen - split);
  }
  return assemble(instruction, lanes);
}

Value Builder::simplify_vector_construct(const Instruction& instruction) {
  const Word length = graph_.info(instruction.type).length;
  Lanes lanes;
  Word count = 0;
  for (const Value part : instruction.operands) {
    const bool is_vector = graph_.info_of(part).kind == TypeKind::kVector;
    const Word part_length = graph_.info_of(part).length;
    if (count + part_length > length) return kNone;
    for (Word i = 0; i < part_length; ++i) lanes[count++] = is_vector ? trace(part, i) : Lane{part};
  }
  return count == length ? assemble(instruction, lanes) : kNone;
}

Value Builder::composite_taken_apart(const Instruction& instruction) const {
  const Value first = instruction.operands[0];
  if (graph_[first].op != spv::OpCompositeExtract) return kNone;
  const Operands prefix = graph_.operands(first).first(graph_[first].count - 1U);
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const Value member = instruction.operands[i];
    const Operands operands = graph_.operands(member);
    if (graph_[member].op != spv::OpCompositeExtract || operands.size() < 2 || operands.back().literal() != i ||
        !std::ranges::equal(operands.first(operands.size() - 1), prefix)) {
      return kNone;
    }
  }
  return first;
}

Value Builder::simplify_construct(const Instruction& instruction) {
  const Operands members = instruction.operands;
  const TypeInfo& type = graph_.info(instruction.type);
  if (!type.is_composite() || type.storage_only || members.empty()) return kNone;
  if (type.kind == TypeKind::kVector) return simplify_vector_construct(instruction);
  if (members.size() != type.length) return kNone;
  if (std::ranges::all_of(members, [&](Value member) { return graph_[member].is(Node::kConstant); })) {
    return make_composite_constant(graph_, instruction.type, members);
  }
  if (std::ranges::all_of(members, [&](Value member) { return graph_[member].op == spv::OpUndef; })) {
    return make_undef(graph_, instruction.type);
  }
  const Value first = composite_taken_apart(instruction);
  if (first == kNone || graph_[first].count > kMaxPath) return kNone;
  std::array<Operand, kMaxPath> prefix{};
  const std::size_t count = graph_[first].count - 1U;
  std::ranges::copy(graph_.operands(first).first(count), prefix.begin());
  Value whole_type = graph_.type_of(prefix[0]);
  for (std::size_t i = 1; i < count; ++i) whole_type = graph_.member_type(whole_type, prefix[i].literal());
  if (whole_type != instruction.type) return kNone;
  return count == 1 ? Value(prefix[0])
                    : rebuild(instruction, spv::OpCompositeExtract, Operands(prefix).first(count), kOneId);
}

}  // namespace whittle::optimizer
