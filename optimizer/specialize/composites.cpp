// Rules that see through the making and taking apart of composites.
#include "specialize/builder.h"

namespace whittle {
namespace {

// Chains are followed only this far, which keeps long ones linear.
constexpr int kMaxHops = 16;
constexpr std::size_t kMaxPath = 8;
constexpr IdMask kOneId = 0b1;
constexpr IdMask kTwoIds = 0b11;

// A short vector can be made from long ones, which have no known length.
bool have_lanes(const Graph& graph, Values parts) {
  return std::ranges::all_of(parts, [&](Value part) { return graph.info_of(part).length != 0; });
}

}  // namespace

Value Builder::extract(Value composite, Word index, Traits traits) {
  const Value type = graph_.member_type(graph_.type_of(composite), index);
  if (type == 0) refuse("a value does not have its variable's type");
  return build({.op = spv::OpCompositeExtract,
                .type = type,
                .operands = std::array{composite, index},
                .mask = kOneId,
                .traits = rules_.of_contents(traits)});
}

Value Builder::insert(Value object, Value composite, Word index, Traits traits) {
  return build({.op = spv::OpCompositeInsert,
                .type = graph_.type_of(composite),
                .operands = std::array{object, composite, index},
                .mask = kTwoIds,
                .traits = rules_.of_contents(traits)});
}

Builder::Lane Builder::trace(Value vector, Word index) {
  for (int hop = 0; hop < kMaxHops; ++hop) {
    const Node& node = graph_[vector];
    const Words operands = graph_.operands(vector);
    if (node.is(Node::kGlobal)) {
      const Value member = member_of_constant(graph_, vector, index);
      return member != 0 ? Lane{member} : Lane{vector, index};
    }
    if (node.op == spv::OpCompositeInsert && operands.size() == 3) {
      if (operands[2] == index) return {operands[0]};
      vector = operands[1];
    } else if (node.op == spv::OpVectorShuffle && index < operands.size() - 2 &&
               have_lanes(graph_, operands.first(2))) {
      const Word split = graph_.info_of(operands[0]).length;
      const Word chosen = operands[index + 2];
      if (chosen == ~Word{0}) break;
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
      if (graph_.info_of(*part).kind != TypeKind::kVector) return {*part};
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
  return is_extracted ? Lane{graph_.operand(lane.value, 0), graph_.operand(lane.value, 1)} : lane;
}

Value Builder::leading_part(std::span<const Lane> lanes) const {
  const Lane first = in_vector(lanes[0]);
  const Word length = graph_.info_of(first.value).length;
  bool is_whole = first.index == 0 && length - 1 < lanes.size();
  for (Word i = 1; is_whole && i < length; ++i) is_whole = in_vector(lanes[i]) == Lane{first.value, i};
  if (is_whole) return first.value;
  return lanes[0].index == Lane::kScalar && graph_.info_of(lanes[0].value).length == 1 ? lanes[0].value : 0;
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
  std::array<Word, 6> shuffle{};
  bool fits_shuffle = true;
  bool is_identity = true;
  bool all_constants = true;
  for (std::size_t i = 0; i < used.size(); ++i) {
    all_constants &= used[i].index == Lane::kScalar && graph_[used[i].value].is(Node::kConstant);
    const Lane lane = in_vector(used[i]);
    const std::size_t side = sources[0] == 0 || sources[0] == lane.value ? 0 : 1;
    fits_shuffle &= lane.index != Lane::kScalar && (sources[side] == 0 || sources[side] == lane.value);
    is_identity &= side == 0 && lane.index == i;
    sources[side] = lane.value;
    shuffle[i + 2] = lane.index + (side == 0 ? 0 : graph_.info_of(sources[0]).length);
  }
  if (fits_shuffle && is_identity && graph_.type_of(sources[0]) == original.type) return sources[0];
  if (fits_shuffle) {
    shuffle[0] = sources[0];
    shuffle[1] = sources[sources[1] != 0 ? 1 : 0];
    return rebuild(original, spv::OpVectorShuffle, Words(shuffle).first(used.size() + 2), kTwoIds);
  }
  std::array<Value, 4> parts{};
  std::size_t count = 0;
  for (std::span<const Lane> rest = used; !rest.empty(); rest = rest.subspan(graph_.info_of(parts[count++]).length)) {
    parts[count] = leading_part(rest);
    if (parts[count] == 0) return 0;
  }
  return all_constants ? make_composite_constant(graph_, original.type, Values(parts).first(count))
                       : rebuild(original, spv::OpCompositeConstruct, Values(parts).first(count));
}

Value Builder::simplify_extract(const Instruction& instruction) {
  Value composite = instruction.operands[0];
  Words path = instruction.operands.subspan(1);
  if (path.empty() || path.size() > kMaxPath || graph_.info_of(composite).storage_only) return 0;
  for (int hop = 0; hop < kMaxHops && !path.empty(); ++hop) {
    const Node& node = graph_[composite];
    const TypeInfo& type = graph_.info(node.type);
    if (!type.is_composite() || path[0] >= type.length) break;
    const Words operands = graph_.operands(composite);
    if (type.kind == TypeKind::kVector) {
      const Lane lane = trace(composite, path[0]);

      if (lane.index == Lane::kScalar) return lane.value;
      if (lane.value != composite)
        return rebuild(instruction, spv::OpCompositeExtract, std::array{lane.value, lane.index}, kOneId);
      break;
    }
    if (node.op == spv::OpCompositeInsert) {
      const Words written = operands.subspan(2);
      const auto [written_rest, path_rest] = std::ranges::mismatch(written, path);
      if (written_rest != written.end() && path_rest == path.end()) break;
      composite = operands[written_rest == written.end() ? 0 : 1];
      if (written_rest == written.end()) path = path.subspan(written.size());
      continue;
    }
    const bool is_built = node.op == spv::OpCompositeConstruct && operands.size() == type.length;
    const Value member = is_built                 ? operands[path[0]]
                         : node.is(Node::kGlobal) ? member_of_constant(graph_, composite, path[0])
                                                  : 0;
    if (member == 0) break;
    composite = member;
    path = path.subspan(1);
  }
  if (path.empty()) return composite;

  // One instruction with the whole path leaves an extract in between unused.
  std::array<Word, 2 * kMaxPath + 1> operands{composite};
  std::size_t count = 1;
  if (const Node& node = graph_[composite]; node.op == spv::OpCompositeExtract && node.count <= kMaxPath &&
                                            allows_merging(node.traits) && graph_.info(node.type).is_aggregate() &&
                                            !graph_.info_of(graph_.operand(composite, 0)).storage_only) {
    count = node.count;
    std::ranges::copy(graph_.operands(composite), operands.begin());
  }
  if (operands[0] == instruction.operands[0]) return 0;
  std::ranges::copy(path, operands.begin() + static_cast<std::ptrdiff_t>(count));
  return rebuild(instruction, spv::OpCompositeExtract, Words(operands).first(count + path.size()), kOneId);
}

Value Builder::simplify_insert(const Instruction& instruction) {
  const Words operands = instruction.operands;
  const TypeInfo type = graph_.info(instruction.type);
  if (operands.size() != 3 || operands[2] >= type.length || type.storage_only ||
      graph_.type_of(operands[1]) != instruction.type)
    return 0;
  const Value object = operands[0];
  Value composite = operands[1];
  if (type.kind == TypeKind::kVector) {
    Lanes lanes;
    for (Word i = 0; i < type.length; ++i) lanes[i] = i == operands[2] ? Lane{object} : trace(composite, i);
    if (const Value whole = assemble(instruction, lanes)) return whole;
  } else if (type.kind == TypeKind::kMatrix &&
             (graph_[composite].is(Node::kGlobal) || graph_[composite].op == spv::OpCompositeConstruct)) {
    std::array<Value, 4> columns{};
    for (Word i = 0; i < type.length; ++i) columns[i] = i == operands[2] ? object : extract(composite, i);
    return build({.op = spv::OpCompositeConstruct,
                  .type = instruction.type,
                  .operands = Values(columns).first(type.length),
                  .traits = rules_.of_contents(instruction.traits)});
  }
  if (graph_[composite].op != spv::OpCompositeInsert || graph_[composite].count < 3 ||
      graph_.operand(composite, 2) != operands[2])
    return 0;
  composite = graph_.operand(composite, 1);
  return rebuild(instruction, spv::OpCompositeInsert, std::array{object, composite, operands[2]}, kTwoIds);
}

Value Builder::simplify_shuffle(const Instruction& instruction) {
  const Words operands = instruction.operands;
  const TypeInfo& type = graph_.info(instruction.type);
  if (type.kind != TypeKind::kVector || type.storage_only || operands.size() != type.length + 2 ||
      !have_lanes(graph_, operands.first(2)))
    return 0;
  const Word split = graph_.info_of(operands[0]).length;
  Lanes lanes;
  for (std::size_t i = 2; i < operands.size(); ++i) {
    if (operands[i] == ~Word{0}) return 0;
    lanes[i - 2] = operands[i] < split ? trace(operands[0], operands[i]) : trace(operands[1], operands[i] - split);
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
    if (count + part_length > length) return 0;
    for (Word i = 0; i < part_length; ++i) lanes[count++] = is_vector ? trace(part, i) : Lane{part};
  }
  return count == length ? assemble(instruction, lanes) : 0;
}

Value Builder::composite_taken_apart(const Instruction& instruction) const {
  const Value first = instruction.operands[0];
  if (graph_[first].op != spv::OpCompositeExtract) return 0;
  const Words prefix = graph_.operands(first).first(graph_[first].count - 1U);
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const Value member = instruction.operands[i];
    const Words operands = graph_.operands(member);
    if (graph_[member].op != spv::OpCompositeExtract || operands.size() < 2 || operands.back() != i ||
        !std::ranges::equal(operands.first(operands.size() - 1), prefix)) {
      return 0;
    }
  }
  return first;
}

Value Builder::simplify_construct(const Instruction& instruction) {
  const Values members = instruction.operands;
  const TypeInfo& type = graph_.info(instruction.type);
  if (!type.is_composite() || type.storage_only || members.empty()) return 0;
  if (type.kind == TypeKind::kVector) return simplify_vector_construct(instruction);
  if (members.size() != type.length) return 0;
  if (std::ranges::all_of(members, [&](Value member) { return graph_[member].is(Node::kConstant); })) {
    return make_composite_constant(graph_, instruction.type, members);
  }
  if (std::ranges::all_of(members, [&](Value member) { return graph_[member].op == spv::OpUndef; })) {
    return make_undef(graph_, instruction.type);
  }
  const Value first = composite_taken_apart(instruction);
  if (first == 0 || graph_[first].count > kMaxPath) return 0;
  std::array<Word, kMaxPath> prefix{};
  const std::size_t count = graph_[first].count - 1U;
  std::ranges::copy(graph_.operands(first).first(count), prefix.begin());
  Value whole_type = graph_.type_of(prefix[0]);
  for (std::size_t i = 1; i < count; ++i) whole_type = graph_.member_type(whole_type, prefix[i]);
  if (whole_type != instruction.type) return 0;
  return count == 1 ? prefix[0] : rebuild(instruction, spv::OpCompositeExtract, Words(prefix).first(count), kOneId);
}

}  // namespace whittle
