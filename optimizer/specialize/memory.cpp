#include "specialize/memory.h"

namespace whittle::optimizer {
namespace {

constexpr Word kOrderedAccess = Word{spv::MemoryAccessVolatileMask} | spv::MemoryAccessMakePointerAvailableMask |
                                spv::MemoryAccessMakePointerVisibleMask | spv::MemoryAccessNonPrivatePointerMask;

bool is_ordered(Operands memory_operands) {
  return !memory_operands.empty() && (memory_operands[0].literal() & kOrderedAccess) != 0;
}

// For a slot pointer without indices.
std::uint16_t flags_of_whole(const Graph& graph, Value pointee) {
  return graph.info(pointee).is_aggregate() ? 0 : Node::kOneSlot;
}

}  // namespace

Memory::Memory(Context& context, Globals& globals, Builder& builder, Slots& slots, DebugInfo* debug)
    : context_(context),
      graph_(context.graph),
      rules_(context.program.decoration_rules),
      globals_(globals),
      builder_(builder),
      slots_(slots),
      debug_(debug) {}

inline void Memory::add_slots(Value type, Value initial, const Slot& pattern) {
  if (graph_.info(type).is_aggregate()) return add_members(type, initial, pattern);
  Slot& slot = slots_[slots_.add(pattern)];
  slot.type = type;
  slot.value = graph_[initial].op == spv::OpUndef ? kNone : initial;
}

void Memory::add_members(Value type, Value initial, const Slot& pattern) {
  const std::uint32_t length = graph_.info(type).length;
  for (std::uint32_t i = 0; i < length; ++i) {
    const Value member = initial != kNone ? member_of_constant(graph_, initial, i) : kNone;
    if (initial != kNone && member == kNone) context_.plan.keep_in_memory(pattern.source);
    add_slots(graph_.member_type(type, i), member, pattern);
  }
}

void Memory::start_function(BodyIndex body, bool is_whole_invocation) {
  body_ = body;
  is_whole_invocation_ = is_whole_invocation;
  tables_.clear();
}

Value Memory::declare(Id id, Owner owner) {
  const Program& program = context_.program;
  const Definition& definition = program.definitions[id];
  const InstructionView source = program.at(definition.offset);
  const bool is_local = definition.is(Definition::kInFunction);
  const Value pointee = graph_.info(globals_.resolve(source.type())).element;
  if (source.opcode() == spv::OpVariable && (is_local || source[3] == spv::StorageClassPrivate) &&
      graph_.info(pointee).slots != 0 && (definition.flags & (Definition::kVolatile | Definition::kLinked)) == 0 &&
      !is_verbatim(definition.traits) && !context_.plan.keeps_in_memory(id)) {
    const SlotIndex first = slots_.end();
    const Value initial =
        !is_local && initializer_of(source) != kNone ? globals_.resolve(initializer_of(source)) : kNone;
    add_slots(pointee, initial,
              {.owner = is_local ? owner : kOwnedByInvocation,
               .source = id,
               .traits = rules_.of_contents(definition.traits)});
    context_.spend(slots_.end() - first);
    const Value pointer = graph_.make_global({.op = kOpSlotPointer, .operands = operand_list(pointee), .source = id},
                                             flags_of_whole(graph_, pointee));
    graph_[pointer].attach(first);
    return context_.bindings.at(id) = pointer;
  }
  return declare_in_memory(id, owner);
}

Value Memory::declare_in_memory(Id id, Owner owner) {
  const Program& program = context_.program;
  const Definition& definition = program.definitions[id];
  const InstructionView source = program.at(definition.offset);
  if (!definition.is(Definition::kInFunction)) {
    const Value variable = globals_.resolve(id);
    if (debug_ != nullptr) {
      const Value location = debug_->location_of_global(id);
      graph_[variable].location = location;
    }
    return variable;
  }
  // The initializer is a step of its own.
  const IdMask mask = program.id_mask(source);
  const std::vector<Operand> operands = globals_.resolve_all(
      source.operands().first(source.operands().size() - (initializer_of(source) != kNone ? 1 : 0)), mask);
  const Value variable = globals_.make_variable(id, {.op = source.opcode(),
                                                     .type = globals_.resolve(source.type()),
                                                     .operands = operands,
                                                     .mask = mask,
                                                     .traits = definition.traits,
                                                     .source = id});
  graph_.bodies[body_].variables.push_back(variable);
  in_memory_.emplace_back(owner, id);
  return context_.bindings.at(id) = variable;
}

void Memory::end_call(Owner owner) {
  for (; !in_memory_.empty() && in_memory_.back().first == owner; in_memory_.pop_back())
    context_.bindings.at(in_memory_.back().second) = kNone;
}

void Memory::initialize(Value variable, Value initializer, bool runs_once) {
  if (!runs_once || graph_[variable].op == kOpSlotPointer) {
    store({.op = spv::OpStore, .operands = operand_list(variable, initializer)});
    return;
  }
  std::vector<Operand> operands(graph_.operands(variable).begin(), graph_.operands(variable).end());
  operands.emplace_back(initializer);
  graph_.set_operands(variable, operands, literals_then_ids(1));
}

Value Memory::access_chain(const Instruction& instruction) {
  // An untyped chain first names the type to see the memory as, which need not be the variable's.
  const bool is_untyped =
      instruction.op == spv::OpUntypedAccessChainKHR || instruction.op == spv::OpUntypedInBoundsAccessChainKHR;
  const Value base = instruction.operands[is_untyped ? 1 : 0];
  if (graph_[base].op == kOpSlotPointer) {
    if (const Value pointer = is_untyped ? kNone : chain_in_slots(instruction)) return pointer;
    context_.plan.keep_in_memory(graph_[base].source);
  }
  if (instruction.operands.size() == 1 && graph_.type_of(base) == instruction.type) return base;
  return chain_in_memory(instruction, base);
}

Value Memory::chain_in_memory(const Instruction& instruction, Value base) {
  // Validators reject a negative constant index, though the code that folding gave one to may never run.
  members_.clear();
  for (const Value operand : instruction.operands) {
    const bool is_negative = graph_[operand].op == spv::OpConstant && graph_.info_of(operand).is_signed &&
                             static_cast<std::int32_t>(graph_.operands(operand).back().literal()) < 0;
    members_.push(
        is_negative ? builder_.add(
                          {.op = spv::OpCopyObject, .type = graph_.type_of(operand), .operands = operand_list(operand)})
                    : operand);
  }
  Instruction chain = instruction;
  chain.operands = members_.all();
  const Value pointer = builder_.add(chain);
  graph_[pointer].flags |= graph_[base].flags & (Node::kReadOnly | Node::kVolatile);
  graph_[pointer].point_into(graph_[base].variable());
  return pointer;
}

Value Memory::make_slot_pointer(Id variable, SlotIndex slot, Operands operands, std::uint16_t flags) {
  const Value pointer = graph_.make({.op = kOpSlotPointer, .operands = operands, .source = variable}, flags);
  graph_[pointer].attach(slot);
  return pointer;
}

// kNone if the variable must stay in memory.
Value Memory::chain_in_slots(const Instruction& instruction) {
  const Value base = instruction.operands[0];
  if (graph_[base].is(Node::kIndexedDynamically)) return kNone;
  const Id variable = graph_[base].source;
  SlotIndex slot = graph_[base].first_slot();
  // The pointee, then at most a matrix's column and a vector's component.
  std::array<Operand, 3> path{};
  std::size_t length = graph_[base].count;
  for (std::size_t i = 0; i < length; ++i) path[i] = graph_.operand(base, i);
  for (Operands rest = instruction.operands.subspan(1); !rest.empty(); rest = rest.subspan(1)) {
    const Value type = path[0];
    const Value index = rest[0];
    const TypeInfo& info = graph_.info(type);
    const bool is_known = graph_[index].op == spv::OpConstant;
    const std::uint64_t position = is_known ? bits_of(graph_, index) : 0;
    const Value member = graph_.member_type(type, position);
    if (!is_known && info.kind == TypeKind::kArray) {
      members_.clear();
      members_.push(type);
      std::ranges::copy(rest, members_.extend(rest.size()));
      return make_slot_pointer(variable, slot, members_.all(), Node::kIndexedDynamically);
    }
    if (member == kNone || (!is_known && info.kind != TypeKind::kVector)) return kNone;
    if (info.kind == TypeKind::kStruct) {
      for (const Value earlier : graph_.operands(type).first(position)) slot += graph_.info(earlier).slots;
    } else if (info.kind == TypeKind::kArray) {
      slot += position * graph_.info(member).slots;
      ++known_array_indices_;
    } else {
      path.at(length++) = index;
    }
    path[0] = member;
  }
  return make_slot_pointer(variable, slot, Operands(path).first(length),
                           length == 1 ? flags_of_whole(graph_, path[0]) : 0);
}

// Front ends index a constant array by copying it to a variable. Each such array gets one variable instead, with an
// initializer, which drivers recognize as a table. Gives kNone if the slots hold anything else.
Value Memory::load_from_table(const Instruction& instruction) {
  const Value pointer = instruction.operands[0];
  SlotIndex slot = graph_[pointer].first_slot();
  if (slots_[slot].owner == kOwnedByInvocation || instruction.operands.size() > 1) return kNone;
  const Value contents = read(pointee_of(pointer), slot);
  if (!graph_[contents].is(Node::kConstant)) return kNone;
  const auto pointer_to = [&](Value type) {
    return pointer_type(graph_, context_.program, spv::StorageClassFunction, type);
  };
  Value& table = tables_[contents];
  if (table == kNone) {
    table = graph_.make_global({.op = spv::OpVariable,
                                .type = pointer_to(pointee_of(pointer)),
                                .operands = operand_list(literal(spv::StorageClassFunction), contents),
                                .mask = literals_then_ids(1)},
                               Node::kHasResult | Node::kReadOnly);
    graph_[table].point_into(table);
    graph_.bodies[body_].variables.push_back(table);
  }
  std::vector<Operand> chain{table};
  std::ranges::copy(indices_of(pointer), std::back_inserter(chain));
  const std::array<Operand, 1> element{
      chain_in_memory({.op = spv::OpAccessChain, .type = pointer_to(instruction.type), .operands = chain}, table)};
  Instruction load = instruction;
  load.operands = element;
  return builder_.add(load);
}

inline bool Memory::is_in_slots(Value pointer, Operands memory_operands) {
  const Node& node = graph_[pointer];
  if (node.op != kOpSlotPointer) return false;
  if (!node.is(Node::kIndexedDynamically) && !is_ordered(memory_operands) &&
      (is_whole_invocation_ || slots_[node.first_slot()].owner != kOwnedByInvocation))
    return true;
  context_.plan.keep_in_memory(node.source);
  return false;
}

inline Value Memory::read(Value type, SlotIndex& slot) {
  if (graph_.info(type).is_aggregate()) return read_members(type, slot);
  const Value value = slots_[slot++].value;
  return value != kNone ? value : make_undef(graph_, type);
}

Value Memory::read_members(Value type, SlotIndex& slot) {
  const std::uint32_t first = members_.size();
  const std::uint32_t length = graph_.info(type).length;
  context_.spend(length);
  for (std::uint32_t i = 0; i < length; ++i) members_.push(read(graph_.member_type(type, i), slot));
  const Value whole = builder_.build(
      {.op = spv::OpCompositeConstruct, .type = type, .operands = members_.from(first), .traits = rules_.of_new()});
  members_.truncate(first);
  return whole;
}

Value Memory::read_part(Value whole, Value index, Traits traits) {
  if (graph_[index].op == spv::OpConstant)
    return builder_.extract(whole, static_cast<Word>(bits_of(graph_, index)), traits);
  return builder_.build({.op = spv::OpVectorExtractDynamic,
                         .type = graph_.info_of(whole).element,
                         .operands = operand_list(whole, index),
                         .traits = rules_.of_contents(traits)});
}

Value Memory::load(const Instruction& instruction) {
  const Value pointer = instruction.operands[0];
  const Operands memory_operands = instruction.operands.subspan(1);
  if (graph_[pointer].is(Node::kIndexedDynamically)) {
    if (const Value element = load_from_table(instruction)) return element;
  }
  if (is_in_slots(pointer, memory_operands)) {
    SlotIndex slot = graph_[pointer].first_slot();
    const std::size_t depth = indices_of(pointer).size();
    Value value = read(depth == 0 ? pointee_of(pointer) : slots_[slot].type, slot);
    for (std::size_t i = 0; i < depth; ++i) value = read_part(value, indices_of(pointer)[i], instruction.traits);
    return value;
  }
  const Node& node = graph_[pointer];
  const bool may_be_volatile = node.is(Node::kVolatile) ||
                               (context_.program.has_volatile && node.variable() == kNone && node.op != kOpSlotPointer);
  if (may_be_volatile || is_ordered(memory_operands)) return graph_.append_effect(instruction, Node::kHasResult);
  return node.is(Node::kReadOnly) ? builder_.add(instruction) : graph_.append(instruction);
}

inline void Memory::write(Value type, Value value, SlotIndex& slot) {
  graph_.info(type).is_aggregate() ? write_members(type, value, slot) : set(slot++, value);
}

void Memory::write_members(Value type, Value value, SlotIndex& slot) {
  const std::uint32_t length = graph_.info(type).length;
  context_.spend(length);
  const bool lists_members =
      (graph_[value].op == spv::OpCompositeConstruct || graph_[value].op == spv::OpConstantComposite) &&
      graph_[value].count == length && graph_.type_of(value) == type;
  for (std::uint32_t i = 0; i < length; ++i) {
    write(graph_.member_type(type, i), lists_members ? graph_.operand(value, i) : builder_.extract(value, i), slot);
  }
}

Value Memory::write_part(Value whole, Operands path, Value part, Traits traits) {
  if (path.size() > 1) part = write_part(read_part(whole, path[0], traits), path.subspan(1), part, traits);
  if (graph_[path[0]].op == spv::OpConstant)
    return builder_.insert(part, whole, static_cast<Word>(bits_of(graph_, path[0])), traits);
  return builder_.build({.op = spv::OpVectorInsertDynamic,
                         .type = graph_.type_of(whole),
                         .operands = operand_list(whole, part, path[0]),
                         .traits = rules_.of_contents(traits)});
}

void Memory::store(const Instruction& instruction) {
  const Value pointer = instruction.operands[0];
  const Value value = instruction.operands[1];
  const Operands memory_operands = instruction.operands.subspan(2);
  if (!is_in_slots(pointer, memory_operands)) {
    const Node& node = graph_[pointer];
    const bool is_unshareable = graph_[node.variable()].is(Node::kUnshareable) && !is_ordered(memory_operands);
    graph_.roots.push({graph_.append_unrooted(instruction, 0),
                       is_unshareable && !graph_.everything_is_a_root ? Root::kIfRead : Root::kAlways});
    return;
  }
  SlotIndex slot = graph_[pointer].first_slot();
  const std::size_t depth = indices_of(pointer).size();
  if (depth == 0) {
    write(pointee_of(pointer), value, slot);
    return;
  }
  std::array<Operand, 2> path{};
  std::ranges::copy(indices_of(pointer), path.begin());
  SlotIndex cursor = slot;
  set(slot, write_part(read(slots_[slot].type, cursor), Operands(path).first(depth), value, slots_[slot].traits));
}

void Memory::copy(const Instruction& instruction) {
  const Value target = instruction.operands[0];
  const Value source = instruction.operands[1];
  const Value in_slots = graph_[source].op == kOpSlotPointer ? source : target;
  if (graph_[in_slots].op != kOpSlotPointer || graph_[in_slots].is(Node::kIndexedDynamically) ||
      instruction.operands.size() > 2) {
    graph_.append_effect(instruction, 0);
    return;
  }
  const Value value = load(
      {.op = spv::OpLoad, .type = pointee_of(in_slots), .operands = operand_list(source), .traits = rules_.of_new()});
  store({.op = spv::OpStore, .operands = operand_list(target, value)});
}

bool Memory::holds_constant(Value argument) {
  const Node& node = graph_[argument];
  if (node.op != kOpSlotPointer) return node.is(Node::kConstant);
  const SlotIndex end = node.first_slot() + graph_.info(pointee_of(argument)).slots;
  for (SlotIndex slot = node.first_slot(); slot < end; ++slot) {
    if (graph_[slots_[slot].value].is(Node::kConstant)) return true;
  }
  return false;
}

void Memory::describe_slot(SlotIndex slot) {
  const Id variable = slots_[slot].source;
  if (!debug_->is_declared(variable) || slots_[slot].value == kNone) return;
  const Value pointer = context_.bindings[variable];
  std::vector<Word> path;
  std::uint32_t rest = slot - graph_[pointer].first_slot();
  for (Value type = pointee_of(pointer); graph_.info(type).is_aggregate();
       type = graph_.member_type(type, path.back())) {
    Word member = 0;
    for (; rest >= graph_.info(graph_.member_type(type, member)).slots; ++member)
      rest -= graph_.info(graph_.member_type(type, member)).slots;
    path.push_back(member);
  }
  debug_->assign(variable, path, slots_[slot].value);
}

void Memory::describe_contents(Value pointer) {
  const Node node = graph_[pointer];
  if (node.op != kOpSlotPointer || !node.is(Node::kGlobal)) return;
  for (std::uint32_t i = 0; i < graph_.info(pointee_of(pointer)).slots; ++i) describe_slot(node.first_slot() + i);
}

}  // namespace whittle::optimizer
