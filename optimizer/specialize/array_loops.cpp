#include "specialize/array_loops.h"

#include <functional>
#include <numeric>

namespace whittle::optimizer {

namespace {

// Smaller local arrays may be indexed only by loops that the driver unrolls.
constexpr std::uint32_t kFewestLocalParts = 257;
// Types are followed by recursion.
constexpr std::uint8_t kMaxDepth = 8;
// Lets a driver use its widest stores.
constexpr std::uint32_t kMostElementsPerTrip = 4;

bool is_shared_storage(Word storage_class) {
  return storage_class == spv::StorageClassWorkgroup || storage_class == spv::StorageClassStorageBuffer ||
         storage_class == spv::StorageClassUniform || storage_class == spv::StorageClassTaskPayloadWorkgroupEXT;
}

}  // namespace

bool ArrayLoops::is_local(Value pointer) const {
  return is_local_storage(graph_.storage_class_of(pointer).value_or(spv::StorageClassMax));
}

bool ArrayLoops::may_index(Value pointer) {
  const Node& node = graph_[pointer];
  const std::optional<Word> storage_class = graph_.storage_class_of(pointer);
  const TypeInfo& pointee = graph_.info(pointee_of(pointer));
  if (!context_.plan.allows(Transformation::kArrayLoops) || !storage_class || variable_of(pointer) == kNone ||
      node.is(Node::kVolatile) || is_verbatim(graph_[node.variable()].traits) || !pointee.is_bulky ||
      pointee.depth > kMaxDepth || context_.program.decoration(variable_of(pointer), spv::DecorationAliased)) {
    return false;
  }
  if (!is_local_storage(*storage_class)) return is_shared_storage(*storage_class);
  has_met_local_array_ = true;
  return pointee.parts >= kFewestLocalParts && context_.plan.indexed_arrays.contains(variable_of(pointer));
}

// Whether the elements of each bulky array in it are all equal.
bool ArrayLoops::is_repetitive(Value constant) {
  if (!graph_[constant].is(Node::kConstant)) return false;
  const TypeInfo info = graph_.info_of(constant);
  if (!info.is_bulky) return true;
  context_.spend(1 + graph_[constant].count);
  const Operands listed = graph_.operands(constant);
  if (info.kind == TypeKind::kArray && std::ranges::adjacent_find(listed, std::not_equal_to()) != listed.end())
    return false;
  for (std::uint32_t i = 0; i < (info.kind == TypeKind::kStruct ? info.length : 1); ++i) {
    if (!is_repetitive(member_of_constant(graph_, constant, i))) return false;
  }
  return true;
}

// Whether the memory still holds what was loaded. In the same construct, no later store can come round a back edge.
bool ArrayLoops::is_unchanged_since(Value load) const {
  if (graph_[graph_.operand(load, 0)].is(Node::kReadOnly)) return true;
  std::size_t end = graph_.roots.size();
  while (end > 0 && graph_.roots[end - 1].kind == Root::kIfPossible) --end;
  return graph_[load].parent == graph_.parent && (end == 0 || graph_.roots[end - 1].node <= load);
}

bool ArrayLoops::store_bulky(Value target, Value value) {
  if (!may_index(target) || pointee_of(target) != graph_.type_of(value)) return false;
  if (is_repetitive(value)) {
    context_.gain.note_array_loop(graph_.info_of(value).parts);
    transfer(target, value);
    return true;
  }
  const Value load = graph_[value].op == spv::OpCopyLogical ? graph_.operand(value, 0) : value;
  return graph_[load].op == spv::OpLoad && graph_[load].count == 1 && is_unchanged_since(load) &&
         copy(target, graph_.operand(load, 0));
}

bool ArrayLoops::copy(Value target, Value source) {
  if (!may_index(target) || !may_index(source)) return false;
  const bool may_read_original = is_local(target) && (is_local(source) || graph_[source].is(Node::kReadOnly)) &&
                                 !context_.plan.edited_arrays.contains(variable_of(target));
  if (may_read_original) return false;
  context_.gain.note_array_loop(graph_.info(pointee_of(target)).parts);
  transfer(target, source);
  return true;
}

void ArrayLoops::initialize_private_arrays(Globals& globals) {
  std::vector<Id> arrays(context_.plan.indexed_arrays.begin(), context_.plan.indexed_arrays.end());
  std::ranges::sort(arrays);
  for (const Id id : arrays) {
    const InstructionView source = context_.program.defining(id);
    if (source[3] != spv::StorageClassPrivate || initializer_of(source) == kNone) continue;
    const Value variable = globals.resolve(id);
    if (store(variable, globals.resolve(initializer_of(source))))
      graph_.set_operands(variable, operand_list(literal(spv::StorageClassPrivate)), kNoIds);
  }
}

// `member` is the index, if that is into a struct.
Value ArrayLoops::part_of(Value whole, Value index, Word member) {
  const std::optional<Word> storage_class = graph_.storage_class_of(whole);
  if (!storage_class) return member_of_constant(graph_, whole, member);
  const Value part = graph_.member_type(pointee_of(whole), member);
  if (part == kNone) refuse("an array is copied to one of another shape");
  const Value type = pointer_type(graph_, context_.program, static_cast<spv::StorageClass>(*storage_class), part);
  return memory_.access_chain({.op = spv::OpAccessChain,
                               .type = type,
                               .operands = operand_list(whole, index),
                               .traits = context_.program.decoration_rules.of_replacement(graph_[whole].traits)});
}

void ArrayLoops::transfer(Value target, Value source) {
  context_.spend(1);
  const Value type = pointee_of(target);
  const TypeInfo info = graph_.info(type);
  if (info.is_bulky && info.kind == TypeKind::kArray) return transfer_in_loop(target, source);
  if (info.is_bulky) {
    for (Word member = 0; member < info.length; ++member) {
      const Value index = make_scalar(graph_, uint_type(graph_, context_.program), member);
      const Value part = part_of(target, index, member);
      transfer(part, part_of(source, index, member));
    }
    return;
  }
  const Traits traits = context_.program.decoration_rules.of_new();
  Value value = source;
  if (!graph_[source].is(Node::kConstant))
    value = memory_.load(
        {.op = spv::OpLoad, .type = pointee_of(source), .operands = operand_list(source), .traits = traits});
  if (graph_.type_of(value) != type)
    value = builder_.add({.op = spv::OpCopyLogical, .type = type, .operands = operand_list(value), .traits = traits});
  memory_.store({.op = spv::OpStore, .operands = operand_list(target, value)});
}

void ArrayLoops::transfer_in_loop(Value target, Value source) {
  const TypeInfo array = graph_.info(pointee_of(target));
  const Value number = uint_type(graph_, context_.program);
  const auto compute = [&](Word op, Value type, Value value, std::uint32_t constant) {
    return builder_.build(
        {.op = op, .type = type, .operands = operand_list(value, make_scalar(graph_, number, constant))});
  };
  const std::uint32_t per_trip =
      graph_.info(array.element).is_composite() ? 1 : std::gcd(array.length, kMostElementsPerTrip);
  const std::array counter{slots_.add({.type = number, .role = Slot::kPassing})};
  const Value zero = make_scalar(graph_, number, 0);
  slots_.set(counter[0], zero);
  const ScopeIndex loop = flow_.open_loop(kNone, counter);
  const Value first = slots_[counter[0]].value;
  for (std::uint32_t i = 0; i < per_trip; ++i) {
    const Value index = compute(spv::OpIAdd, number, first, i);
    const Value element = part_of(target, index, 0);
    transfer(element, part_of(source, index, 0));
  }
  const Value next = compute(spv::OpIAdd, number, first, per_trip);
  slots_.set(counter[0], next);
  flow_.open_if(compute(spv::OpUGreaterThanEqual, bool_type(graph_, context_.program), next, array.length), kNone);
  flow_.exit(loop);
  flow_.start_second_arm();
  flow_.close_loop(counter);
  slots_.set(counter[0], kNone);
}

void ArrayLoops::learn_from_walk() {
  Plan& plan = context_.plan;
  const auto is_bulky_and_local = [&](Value variable) {
    return graph_[variable].source != kNone && is_local(variable) &&
           graph_.info(pointee_of(variable)).parts >= kFewestLocalParts;
  };
  const auto has_bulky_initializer = [&](Value global) {
    return graph_[global].op == spv::OpVariable && graph_[global].count > 1 && is_bulky_and_local(global);
  };
  if (!plan.is_tunable || !plan.allows(Transformation::kArrayLoops) ||
      (!has_met_local_array_ && std::ranges::none_of(graph_.globals.all(), has_bulky_initializer))) {
    return;
  }
  for (Value value(1); value < graph_.end(); ++value) {
    const Node& node = graph_[value];
    if (!node.is(Node::kLive) || (node.op != spv::OpStore && !is_typed_chain(node.op))) continue;
    const Value pointer = graph_.operand(value, 0);
    const Value variable = graph_[pointer].variable();
    if (!is_bulky_and_local(variable)) continue;
    const auto is_known = [&](Value index) { return graph_[index].is(Node::kConstant); };
    if (node.op == spv::OpStore && !graph_.info(pointee_of(pointer)).is_bulky) {
      plan.edited_arrays.insert(graph_[variable].source);
    } else if (node.op != spv::OpStore && !std::ranges::all_of(graph_.operands(value).subspan(1), is_known)) {
      plan.indexed_arrays.insert(graph_[variable].source);
      plan.note_improvement();
    }
  }
}

}  // namespace whittle::optimizer
