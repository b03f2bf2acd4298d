#include "specialize/walker.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

namespace whittle::optimizer {
namespace {

std::optional<DebugInfo> debug_info_for(Context& context, Globals& globals) {
  if (context.options.strip_debug || !context.program.has_locations) return std::nullopt;
  return std::optional<DebugInfo>(std::in_place, context, globals);
}

}  // namespace

Walker::Walker(Context& context)
    : context_(context),
      program_(context.program),
      graph_(context.graph),
      globals_(context),
      builder_(context),
      debug_(debug_info_for(context, globals_)),
      memory_(context, globals_, builder_, slots_, debug_ ? &*debug_ : nullptr),
      flow_(context, slots_),
      inlining_(context),
      array_loops_(context, builder_, slots_, memory_, flow_),
      phi_slots_(program_.definitions.size()),
      escape_slots_(program_.definitions.size()),
      result_slots_(program_.functions.size()),
      scopes_(program_.regions.size()),
      folds_branches_(context.plan.allows(Transformation::kBranches)) {
  graph_.everything_is_a_root = !context.plan.allows(Transformation::kDeadCode);
  frames_.reserve(32);
  calls_.reserve(16);
}

Value Walker::global(Id id) {
  if (program_.definition(id).is(Definition::kInFunction)) refuse_id(id, "is named outside its function");
  return value(id);
}

Value Walker::first_value(Id id) {
  context_.bindings.at(id) = kNone;
  switch (const InstructionView source = program_.defining(id); source.opcode()) {
    case spv::OpUndef:
      return context_.bindings.at(id) = make_undef(graph_, globals_.resolve(source.type()));
    case spv::OpFunction:
      return declare_function(id);
    case spv::OpVariable:
    case spv::OpUntypedVariableKHR:
      return memory_.declare(id, calls_.empty() ? kNone : owner_of(calls_.back().function));
    default:
      return globals_.resolve(id);
  }
}

Value Walker::declare_function(Id id) {
  const InstructionView source = program_.defining(id);
  const Value type = globals_.resolve(source.type());
  const std::array operands = operand_list(literal(source[3]), globals_.resolve(source.id(4)));
  const Value location = debug_ ? debug_->location_of_global(id) : kNone;
  const Value function = graph_.make_global({.op = spv::OpFunction,
                                             .type = type,
                                             .operands = operands,
                                             .mask = literals_then_ids(1),
                                             .traits = program_.definitions[id].traits,
                                             .source = id});
  graph_[function].location = location;
  graph_[function].attach(graph_.bodies.add(Body{.function = function, .source = program_.function_index(id)}));
  return context_.bindings.at(id) = function;
}

void Walker::walk_functions() {
  for (; graph_.bodies.has(body_); ++body_) walk_function(body_);
}

void Walker::walk_function(BodyIndex body) {
  const FunctionIndex index = graph_.bodies[body].source;
  const Function& function = program_.functions[index];
  const Value head = flow_.start_function();
  for (const Id id : function.parameters) {
    const Value type = globals_.resolve(program_.defining(id).type());
    const Value parameter = graph_.make(
        {.op = spv::OpFunctionParameter, .type = type, .traits = program_.definitions[id].traits, .source = id},
        Node::kHasResult);
    graph_.bodies[body].parameters.push_back(context_.bindings.at(id) = parameter);
  }
  if (function.begin == function.end) return;

  const bool is_whole_invocation =
      function.is_entry && function.call_sites == 0 && !program_.definitions[function.id].is(Definition::kLinked);
  memory_.start_function(body, is_whole_invocation);
  if (debug_) debug_->start_function();
  graph_.bodies[body].head = head;
  if (!function.is_entry) graph_[head].flags |= Node::kMayRepeat;
  const std::uint32_t first_root = graph_.roots.size();
  calls_.assign(1, {.function = index, .path = mix(1, index.number())});
  frames_.assign(1, {});
  next_ = function.begin;
  if (is_whole_invocation &&
      (context_.options.entry_point || (program_.entries.size() == 1 && program_.exports.empty())))
    array_loops_.initialize_private_arrays(globals_);
  // Each call of a function that is not expanded has been counted in full.
  const GainModel::Tally tally = context_.gain.tally();
  for (; !frames_.empty(); finish_arm()) walk_while_reachable();
  if (!function.is_entry) context_.gain.restore(tally);
  memory_.end_call(owner_of(index));
  graph_.bodies[body].roots = {first_root, graph_.roots.size() - first_root};
}

void Walker::observe(StepIndex index) {
  const Step& step = program_.steps[index];
  if (debug_) debug_->locate(index);
  if (context_.options.trace && step.offset != kNone) reached_.push_back(step.offset);
}

[[gnu::always_inline]] inline Instruction Walker::decode(const Step step) {
  const InstructionView source = program_.at(step.offset);
  const Words words = source.words().subspan(step.head);
  operands_.clear();
  Operand* operands = operands_.extend(words.size());
  if (words.size() >= 8) context_.work += words.size() / 8;
  IdMask mask = step.mask();
  for (std::size_t i = 0; i < words.size(); ++i, mask = mask.rest())
    operands[i] = mask.is_id(0) ? Operand(value(Id(words[i]))) : literal(words[i]);
  const bool has_result = step.head == 3;
  return {.op = source.opcode(),
          .type = has_result ? value(source.id(1)) : kNone,
          .operands = {operands, words.size()},
          .mask = step.mask(),
          .traits = step.traits,
          .source = has_result ? source.id(2) : kNone};
}

[[gnu::always_inline]] inline void Walker::bind(const Step& step, Value result) {
  if (step.escapes || binds_its_replacement(step.traits)) [[unlikely]] {
    bind_specially(step, result);
  } else {
    context_.bindings.at(program_.at(step.offset).id(2)) = result;
  }
}

void Walker::bind_specially(const Step& step, Value result) {
  const Id id = program_.at(step.offset).id(2);
  if (binds_its_replacement(step.traits)) result = builder_.stand_in(result, step.traits);
  context_.bindings.at(id) = result;
  if (step.escapes) write_slot(escape_slot(id), result);
}

SlotIndex Walker::add_slot(Id id, Slot::Role role) {
  const Definition& definition = program_.definitions[id];
  const InstructionView source = program_.at(definition.offset);
  // A function's result outlives the call, until it is read.
  const bool is_result = source.opcode() == spv::OpFunction;
  const Value type = global(source.type());
  return slots_.add({.type = type,
                     .owner = is_result ? kNone : owner_of(calls_.back().function),
                     // A phi must not get a function's name, but one that is illegal must say where it came from.
                     .source = is_result && graph_.info(type).mergeable ? kNone : id,
                     .traits = program_.decoration_rules.of_replacement(definition.traits),
                     .role = role});
}

SlotIndex Walker::phi_slot(Id phi) {
  if (const SlotIndex slot = phi_slots_[phi]) return slot;
  return phi_slots_.at(phi) = add_slot(phi, Slot::kPhi);
}

SlotIndex Walker::escape_slot(Id id) {
  if (const SlotIndex slot = escape_slots_[id]) return slot;
  return escape_slots_.at(id) = add_slot(id, Slot::kPassing);
}

SlotIndex Walker::result_slot(FunctionIndex function) {
  if (const SlotIndex slot = result_slots_[function]) return slot;
  return result_slots_[function] = add_slot(program_.functions[function].id, Slot::kPassing);
}

Value Walker::read_slot(SlotIndex slot) {
  return slots_[slot].value != kNone ? slots_[slot].value : make_undef(graph_, slots_[slot].type);
}

void Walker::write_slot(SlotIndex slot, Value result) {
  slots_.set(slot, graph_[result].op == spv::OpUndef ? kNone : result);
}

void Walker::walk_effect(const Step& step) {
  const bool has_result = step.head == 3;
  const Value effect = graph_.append_effect(decode(step), has_result ? Node::kHasResult : 0);
  if (has_result) bind(step, effect);
}

void Walker::walk_debug(const Step& step) {
  context_.gain.note_debug_information();
  if (!debug_) return;
  if (program_.at(step.offset)[4] == NonSemanticShaderDebugInfo100DebugFunctionDefinition) {
    // That of an inlined function is not even decoded: naming the function would put it in line for a walk of its own.
    if (frames_.size() == 1) debug_->define_function(decode(step), graph_.bodies[body_].head);
    return;
  }
  const Instruction instruction = decode(step);
  debug_->describe(instruction);
  if (instruction.operands[1].literal() == NonSemanticShaderDebugInfo100DebugDeclare &&
      instruction.operands.size() >= 5) {
    memory_.describe_contents(instruction.operands[3]);
  }
}

// Out of line, so that the common steps need few registers.
[[gnu::noinline]] void Walker::walk_memory_access(const Step& step) {
  const Instruction instruction = decode(step);
  if (graph_[instruction.operands[0]].op == kOpSlotPointer) context_.gain.note_local_access();
  if (step.kind == StepKind::kLoad) return bind(step, memory_.load(instruction));
  if (step.kind == StepKind::kAccessChain) return bind(step, memory_.access_chain(instruction));
  const Operands operands = instruction.operands;
  if (step.kind == StepKind::kStore) {
    if (operands.size() > 2 || !array_loops_.store(operands[0], operands[1])) memory_.store(instruction);
  } else if (operands.size() > 2 || !array_loops_.copy(operands[0], operands[1])) {
    memory_.copy(instruction);
  }
}

[[gnu::always_inline]] inline void Walker::walk_load(const Step& step) {
  const InstructionView source = program_.at(step.offset);
  const Value held = source.words().size() == 4 ? memory_.load_plainly(value(source.id(3))) : kNone;
  if (held == kNone) return walk_memory_access(step);
  context_.gain.note_local_access();
  bind(step, held);
}

[[gnu::always_inline]] inline void Walker::walk_store(const Step& step) {
  const InstructionView source = program_.at(step.offset);
  const Value pointer = value(source.id(1));
  if (source.words().size() != 3 || !memory_.store_plainly(pointer, value(source.id(2))))
    return walk_memory_access(step);
  context_.gain.note_local_access();
}

[[gnu::always_inline]] inline void Walker::walk_step(const Step& step) {
  switch (step.kind) {
    case StepKind::kPure:
      return bind(step, builder_.build(decode(step)));
    case StepKind::kRemovable:
      return bind(step, graph_.append(decode(step)));
    case StepKind::kEffect:
      return walk_effect(step);
    case StepKind::kCopy: {
      const Instruction copy = decode(step);
      return bind(step, has_own_decorations(step.traits) ? graph_.append(copy) : Value(copy.operands[0]));
    }
    case StepKind::kLoad:
      return walk_load(step);
    case StepKind::kStore:
      return walk_store(step);
    case StepKind::kAccessChain:
    case StepKind::kCopyMemory:
      return walk_memory_access(step);
    case StepKind::kInitialize: {
      const InstructionView variable = program_.at(step.offset);
      const Value pointer = value(variable.result());
      const Value initializer = global(initializer_of(variable));
      if (!array_loops_.store(pointer, initializer)) memory_.initialize(pointer, initializer, frames_.size() == 1);
      return;
    }
    case StepKind::kCall:
      return walk_call(step);
    case StepKind::kReturn:
      return walk_return(step);
    case StepKind::kAbort:
      return flow_.terminate(decode(step));
    case StepKind::kDebug:
      return walk_debug(step);
    case StepKind::kPhi: {
      const SlotIndex slot = phi_slot(step.slot_id());
      const Value result = read_slot(slot);
      // Emptied, it needs no phis further out.
      slots_.set(slot, kNone);
      return bind(step, result);
    }
    case StepKind::kAssign: {
      const Value assigned = value(step.assigned());
      return write_slot(phi_slot(step.slot_id()), assigned);
    }
    case StepKind::kReload: {
      const Value result = read_slot(escape_slot(step.slot_id()));
      context_.bindings.at(step.slot_id()) = result;
      return;
    }
    case StepKind::kIf:
      return walk_if(step);
    case StepKind::kSwitch:
      return walk_switch(step);
    case StepKind::kLoop:
      return walk_loop(next_ - 1);
    case StepKind::kBlock:
      return open_block(step.region());
    case StepKind::kArmEnd:
      // An if whose condition was known has no frame.
      if (frames_.back().region == step.region()) return finish_arm();
      next_ = region(step.region()).end;
      return;
    case StepKind::kExit:
      return walk_exit(step.region());
    case StepKind::kEmpty:
      return;
  }
}

void Walker::walk_while_reachable() {
  const bool observes = debug_ || context_.options.trace;
  const std::span<const Step> steps = program_.steps;
  while (flow_.reachable()) {
    if (observes) [[unlikely]]
      observe(next_);
    ++context_.work;
    context_.gain.note_step();
    walk_step(steps[next_++.number()]);
  }
}

}  // namespace whittle::optimizer
