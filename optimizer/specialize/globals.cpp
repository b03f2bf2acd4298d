#include "specialize/globals.h"

#include "specialize/evaluate.h"

namespace whittle::optimizer {
namespace {

// These may be members of a constant that is not a specialization constant, though the walk may not know their values.
bool is_frozen_but_unknown(Word op) {
  return op == spv::OpUndef || op == spv::OpConstantComposite || op == spv::OpConstantCompositeReplicateEXT ||
         op == newer::OpPoisonKHR || op == newer::OpConstantSizeOfEXT || op == newer::OpConstantDataKHR;
}

}  // namespace

Globals::Globals(Context& context)
    : context_(context),
      graph_(context.graph),
      program_(context.program),
      values_(context.options.values.begin(), context.options.values.end()) {
  std::ranges::sort(values_, {}, &SpecValue::id);
  if (const auto repeated = std::ranges::adjacent_find(values_, {}, &SpecValue::id); repeated != values_.end()) {
    refuse(Cause::kBadOptions, "the constant with id " + std::to_string(repeated->id) + " is given twice");
  }
}

inline bool Globals::push_missing(Id id) {
  if (context_.bindings[id] != kNone) return false;
  stack_.push(id);
  return true;
}

// The operands of a decoration, such as an array's stride, must be declared before its target.
bool Globals::push_ids_in_decorations(Id id) {
  bool pushed = false;
  program_.for_each_id_in_decorations(id, [&](Id operand) {
    const Definition& definition = program_.definition(operand);
    if (definition.is(Definition::kGlobal) && definition.offset < program_.definitions[id].offset)
      pushed |= push_missing(operand);
  });
  return pushed;
}

// Binds the id, unless it needs others first, which are then pushed.
inline bool Globals::try_to_bind(Id id) {
  const Definition& definition = program_.definitions[id];
  const InstructionView source = program_.at(definition.offset);
  if (definition.is(Definition::kForwardDeclared) && source.opcode() == spv::OpTypePointer) {
    context_.bindings.at(id) = open_pointer(id, source);
    return true;
  }
  const Id type = source.type();
  const Words operands = source.operands();
  const IdMask mask = definition.id_mask();
  bool waits = type != kNone && push_missing(type);
  operands_.clear();
  Operand* resolved = operands_.extend(operands.size());
  for (std::size_t i = operands.size(); i-- > 0;) {
    resolved[i] = mask.is_id(i) ? Operand(context_.bindings[Id(operands[i])]) : literal(operands[i]);
    waits |= resolved[i] == kNone && mask.is_id(i) && push_missing(Id(operands[i]));
  }
  if (program_.has_id_decorations) [[unlikely]]
    waits |= push_ids_in_decorations(id);
  // Only types may name a pointer type before it is complete.
  if (waits || (!open_pointers_.empty() && is_open_pointer(context_.bindings[type]) && !try_to_complete_pointer(type)))
    return false;
  context_.bindings.at(id) = make({.op = source.opcode(),
                                   .type = context_.bindings[type],
                                   .operands = operands_.all(),
                                   .mask = mask,
                                   .traits = definition.traits,
                                   .source = id});
  return true;
}

Value Globals::bind_with_needs(Id id) {
  if (!program_.definitions[id].is(Definition::kGlobal)) {
    refuse(grammar::name(program_.defining(id).opcode()) + " is named where a type, a constant or a variable must be");
  }
  stack_.clear();
  stack_.push(id);
  while (!stack_.empty() || !open_pointers_.empty()) {
    if (stack_.empty()) {
      const Id pointer = open_pointers_.back();
      if (!is_open_pointer(context_.bindings[pointer]) || try_to_complete_pointer(pointer)) open_pointers_.pop_back();
    } else if (context_.bindings[stack_.back()] != kNone || try_to_bind(stack_.back())) {
      stack_.pop();
    }
  }
  return context_.bindings[id];
}

std::vector<Operand> Globals::resolve_all(Words operands, IdMask mask) {
  return translate(operands, mask, [&](Id id) { return resolve(id); });
}

bool Globals::is_open_pointer(Value type) const {
  return graph_[type].is(Node::kForwardDeclared) && graph_.operand(type, 1) == kNone;
}

Value Globals::open_pointer(Id id, InstructionView source) {
  const Value pointer = make_type(graph_, program_,
                                  {.op = spv::OpTypePointer,
                                   .operands = operand_list(literal(source[2]), kNone),
                                   .mask = literals_then_ids(1),
                                   .traits = program_.definitions[id].traits,
                                   .source = id});
  graph_[pointer].flags |= Node::kForwardDeclared;
  open_pointers_.push_back(id);
  return pointer;
}

// Gives the pointer its pointee, unless that is not bound yet, and is then pushed.
bool Globals::try_to_complete_pointer(Id id) {
  const Id pointee_id = program_.defining(id).id(3);
  if (!program_.defining(pointee_id).layout().is_type) refuse("a pointer's pointee is not a type");
  if (push_missing(pointee_id)) return false;
  const Value pointer = context_.bindings[id];
  const Value pointee = context_.bindings[pointee_id];
  graph_.set_operand(pointer, 1, pointee);
  graph_.types[graph_[pointer].type_index()].element = pointee;
  graph_.globals.push(pointer);
  return true;
}

Value Globals::make(const Instruction& instruction) {
  const Id id = instruction.source;
  const Operands operands = instruction.operands;
  if (instruction.op == spv::OpString || instruction.op == spv::OpExtInstImport) return graph_.declare(instruction);
  if (instruction.type == kNone) return make_type(graph_, program_, instruction);
  if (!graph_[instruction.type].is_type()) refuse_id(id, "is not a type or a value");
  switch (instruction.op) {
    case spv::OpConstantTrue:
    case spv::OpConstantFalse:
      return make_scalar(graph_, instruction.type, instruction.op == spv::OpConstantTrue ? 1 : 0, id);
    case spv::OpConstant:
      return make_scalar(graph_, instruction.type, number_of(operands), id);
    case spv::OpConstantNull:
      return make_null(graph_, instruction.type);
    case spv::OpUndef:
      return make_undef(graph_, instruction.type);
    case spv::OpSpecConstantTrue:
    case spv::OpSpecConstantFalse:
    case spv::OpSpecConstant:
      return make_spec_scalar(id, instruction);
    case spv::OpConstantComposite:
    case spv::OpConstantCompositeReplicateEXT:
    case spv::OpSpecConstantComposite:
    case spv::OpSpecConstantCompositeReplicateEXT:
      return make_composite(instruction);
    case spv::OpSpecConstantOp:
      return make_operation(instruction);
    case newer::OpPoisonKHR:
    case newer::OpConstantSizeOfEXT:
    case newer::OpConstantDataKHR:
    case newer::OpSpecConstantDataKHR:  // its value does not fit a SpecValue, so the driver specializes it
      return graph_.declare(instruction);
    default:  // a variable
      // Workgroup memory may only be initialized by OpConstantNull, also where that is a scalar.
      if (operands[0].literal() == spv::StorageClassWorkgroup && initializer_of(program_.defining(id)) != kNone &&
          is_scalar_constant(graph_, operands_.back())) {
        operands_.back() = graph_.intern({.op = spv::OpConstantNull, .type = graph_.type_of(operands_.back())});
      }
      graph_.globals.push(make_variable(id, instruction));
      return graph_.globals.back();
  }
}

Value Globals::make_spec_scalar(Id id, Instruction instruction) {
  const bool is_number = instruction.op == spv::OpSpecConstant;
  std::uint64_t bits = is_number ? number_of(instruction.operands) : instruction.op == spv::OpSpecConstantTrue ? 1 : 0;
  if (const std::optional<Word> spec_id = program_.decoration(id, spv::DecorationSpecId)) {
    const auto given = std::ranges::lower_bound(values_, *spec_id, {}, &SpecValue::id);
    if (given != values_.end() && given->id == *spec_id) {
      bits = is_number ? given->bits : given->bits != 0 ? 1 : 0;
    } else if (context_.options.keep_unset) {
      return graph_.declare(instruction);
    }
  }
  // A type that is only for storage has no constants, but may have specialization constants.
  if (graph_.info(instruction.type).storage_only)
    refuse(Cause::kNotUnderstood, "a specialization constant's type is only meant for storage");
  return make_scalar(graph_, instruction.type, bits, id);
}

Value Globals::make_composite(Instruction instruction) {
  const bool replicates = instruction.op == spv::OpConstantCompositeReplicateEXT ||
                          instruction.op == spv::OpSpecConstantCompositeReplicateEXT;
  bool is_known = true;
  bool is_frozen = true;
  for (const Value member : instruction.operands) {
    const Node& node = graph_[member];
    is_known &= node.is(Node::kConstant);
    is_frozen &= node.is(Node::kConstant) || is_frozen_but_unknown(node.op);
  }
  if (replicates) {
    instruction.op = is_frozen ? spv::OpConstantCompositeReplicateEXT : spv::OpSpecConstantCompositeReplicateEXT;
  } else {
    instruction.op = is_frozen ? spv::OpConstantComposite : spv::OpSpecConstantComposite;
  }
  instruction.traits = {};
  return graph_.intern(instruction, Node::kHasResult | (is_known ? Node::kConstant : 0));
}

Value Globals::make_operation(const Instruction& instruction) {
  const Instruction inner{.op = instruction.operands[0].literal(),
                          .type = instruction.type,
                          .operands = instruction.operands.subspan(1),
                          .mask = instruction.mask.rest(),
                          .traits = instruction.traits};
  bool is_known = inner.op != spv::OpExtInst;
  for (std::size_t i = 0; i < inner.operands.size(); ++i)
    is_known &= !inner.mask.is_id(i) || graph_[inner.operands[i]].is(Node::kConstant);
  // Extracting needs only the one member to be known, and selecting only the condition.
  const Value result =
      is_known || inner.op == spv::OpCompositeExtract || inner.op == spv::OpSelect ? evaluate(graph_, inner) : kNone;
  return result != kNone ? result : graph_.declare(instruction);
}

bool Globals::is_read_only(Id id, Value type, Word storage_class) const {
  if (graph_.info(graph_.info(type).element).may_change) return false;
  switch (storage_class) {
    case spv::StorageClassUniformConstant:
    case spv::StorageClassPushConstant:
      return true;
    case spv::StorageClassInput:
      return !program_.definitions[id].is(Definition::kChangingInput);
    case spv::StorageClassUniform: {
      Value block = graph_.info(type).element;
      if (graph_[block].op == spv::OpTypeArray || graph_[block].op == spv::OpTypeRuntimeArray)
        block = graph_.operand(block, 0);
      return graph_[block].op == spv::OpTypeStruct &&
             !program_.definitions[graph_[block].source].is(Definition::kBufferBlock) &&
             !program_.decoration(id, spv::DecorationAliased);
    }
    default:
      return false;
  }
}

Value Globals::make_variable(Id id, const Instruction& instruction) {
  const Word storage_class = instruction.operands[0].literal();
  const std::uint8_t declared = program_.definitions[id].flags;
  const bool is_local = is_local_storage(storage_class);
  const bool is_read_only_memory = is_read_only(id, instruction.type, storage_class);
  std::uint16_t flags = Node::kHasResult;
  // On an image, Volatile and Coherent are about its texels, not about its descriptor.
  if (((declared & Definition::kVolatile) != 0 && storage_class != spv::StorageClassUniformConstant) ||
      (program_.has_volatile_members && !is_local && !is_read_only_memory)) {
    flags |= Node::kVolatile;
  } else if (is_read_only_memory) {
    flags |= Node::kReadOnly;
  } else if (is_local && (declared & Definition::kLinked) == 0) {
    flags |= Node::kUnshareable;
  }
  const Value variable = graph_.make_global(instruction, flags);
  graph_[variable].point_into(variable);
  return variable;
}

}  // namespace whittle::optimizer
