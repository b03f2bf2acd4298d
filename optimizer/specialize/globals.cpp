#include "specialize/globals.h"

#include "specialize/evaluate.h"

namespace whittle {

Globals::Globals(Context& context)
    : context_(context),
      graph_(context.graph),
      program_(context.program),
      values_(context.options.values.begin(), context.options.values.end()) {
  std::ranges::sort(values_, {}, &SpecValue::id);
  if (const auto repeated = std::ranges::adjacent_find(values_, {}, &SpecValue::id); repeated != values_.end()) {
    refuse("the constant with id " + std::to_string(repeated->id) + " is given twice");
  }
}

bool Globals::push_missing(Id user, Id id) {
  const Definition& definition = program_.definition(id);
  const bool is_forward = (definition.flags & Definition::kForwardDeclared) != 0 &&
                          program_.at(definition.offset).opcode() == spv::OpTypePointer;
  if ((definition.offset >= program_.definitions[user].offset && !is_forward) ||
      (definition.flags & Definition::kInFunction) != 0) {
    refuse_id(id, "is used before its definition");
  }
  if (context_.bindings[id] != 0) return false;
  stack_.push_back(id);
  return true;
}

bool Globals::push_needs(Id id, InstructionView source, IdMask mask) {
  bool pushed = source.type() != 0 && push_missing(id, source.type());
  const Words operands = source.operands();
  for (std::size_t i = operands.size(); i-- > 0;) pushed |= is_id(mask, i) && push_missing(id, operands[i]);
  return pushed;
}

Value Globals::resolve(Id id) {
  const Definition& wanted = program_.definition(id);
  if ((wanted.flags & Definition::kInFunction) != 0 && program_.at(wanted.offset).opcode() != spv::OpUndef) {
    refuse_id(id, "is used where it has no value");
  }
  if (const Value known = context_.bindings[id]; known != 0 && known < graph_.size()) return known;
  stack_.assign(1, id);
  while (!stack_.empty() || !open_pointers_.empty()) {
    if (!open_pointers_.empty() && waits_for_pointers()) {
      const Id pointer = open_pointers_.back();
      const Id pointee = program_.defining(pointer)[3];
      if (!program_.defining(pointee).layout().is_type) refuse("a pointer's pointee is not a type");
      if (!push_missing(pointer, pointee)) complete_pointer(pointer);
      continue;
    }
    const Id top = stack_.back();
    if (context_.bindings[top] == 0) {
      const InstructionView source = program_.defining(top);
      const bool is_forward = (program_.definitions[top].flags & Definition::kForwardDeclared) != 0 &&
                              source.opcode() == spv::OpTypePointer;
      const IdMask mask = program_.id_mask(source);
      if (!is_forward && push_needs(top, source, mask)) continue;
      context_.bindings.at(top) = is_forward ? open_pointer(top, source) : make(top, source, mask);
    }
    stack_.pop_back();
  }
  return context_.bindings[id];
}

std::vector<Word> Globals::resolve_all(Words operands, IdMask mask) {
  std::vector<Word> resolved(operands.begin(), operands.end());
  for (std::size_t i = 0; i < resolved.size(); ++i) {
    if (is_id(mask, i)) resolved[i] = resolve(resolved[i]);
  }
  return resolved;
}

// Only types may name a pointer type before it is complete.
bool Globals::waits_for_pointers() const {
  return stack_.empty() || (stack_.size() == 1 && !program_.defining(stack_[0]).layout().is_type);
}

Value Globals::open_pointer(Id id, InstructionView source) {
  const Value pointer = make_type(graph_, program_,
                                  {.op = spv::OpTypePointer,
                                   .operands = std::array<Word, 2>{source[2], 0},
                                   .mask = 0b10,
                                   .traits = program_.definitions[id].traits,
                                   .source = id});
  graph_[pointer].flags |= Node::kForwardDeclared;
  open_pointers_.push_back(id);
  return pointer;
}

void Globals::complete_pointer(Id id) {
  open_pointers_.pop_back();
  const Value pointer = context_.bindings[id];
  const Value pointee = context_.bindings[program_.defining(id)[3]];
  graph_.operands(pointer)[1] = pointee;
  graph_.types[graph_[pointer].link].element = pointee;
  graph_.globals.push(pointer);
}

Value Globals::make(Id id, InstructionView source, IdMask mask) {
  const Words operands = source.operands();
  operands_.assign(operands.begin(), operands.end());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (is_id(mask, i)) operands_[i] = context_.bindings[operands[i]];
  }
  Instruction instruction{.op = source.opcode(),
                          .operands = operands_,
                          .mask = mask,
                          .traits = program_.definitions[id].traits,
                          .source = id};
  if (source.layout().is_type) return make_type(graph_, program_, instruction);
  if (instruction.op == spv::OpString || instruction.op == spv::OpExtInstImport) return graph_.declare(instruction);
  instruction.type = source.type() != 0 ? context_.bindings[source.type()] : 0;
  if (graph_[instruction.type].type != Graph::kIsType) refuse_id(id, "is not a type or a value");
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
    case spv::OpVariable:
    case spv::OpUntypedVariableKHR:
      // Workgroup memory may only be initialized by OpConstantNull, also where that is a scalar.
      if (operands[0] == spv::StorageClassWorkgroup && initializer_of(source) != 0 &&
          is_scalar_constant(graph_, operands_.back())) {
        operands_.back() = graph_.intern({.op = spv::OpConstantNull, .type = graph_.type_of(operands_.back())});
      }
      graph_.globals.push(make_variable(id, instruction));
      return graph_.globals.back();
    default:
      refuse(grammar::name(instruction.op) + " is named where a type, a constant or a variable must be");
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
  if (graph_.info(instruction.type).storage_only) refuse("a specialization constant's type is only meant for storage");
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
    is_frozen &= node.is(Node::kConstant) || node.op == spv::OpUndef || node.op == spv::OpConstantComposite ||
                 node.op == spv::OpConstantCompositeReplicateEXT;
  }
  if (replicates) {
    instruction.op = is_frozen ? spv::OpConstantCompositeReplicateEXT : spv::OpSpecConstantCompositeReplicateEXT;
  } else {
    instruction.op = is_frozen ? spv::OpConstantComposite : spv::OpSpecConstantComposite;
  }
  instruction.traits = 0;
  return graph_.intern(instruction, Node::kHasResult | (is_known ? Node::kConstant : 0));
}

Value Globals::make_operation(const Instruction& instruction) {
  const Instruction inner{.op = instruction.operands[0],
                          .type = instruction.type,
                          .operands = instruction.operands.subspan(1),
                          .mask = static_cast<IdMask>(static_cast<std::int32_t>(instruction.mask) >> 1),
                          .traits = instruction.traits};
  bool is_known = inner.op != spv::OpExtInst;
  for (std::size_t i = 0; i < inner.operands.size(); ++i)
    is_known &= !is_id(inner.mask, i) || graph_[inner.operands[i]].is(Node::kConstant);
  // Extracting needs only the one member to be known, and selecting only the condition.
  const Value result =
      is_known || inner.op == spv::OpCompositeExtract || inner.op == spv::OpSelect ? evaluate(graph_, inner) : 0;
  return result != 0 ? result : graph_.declare(instruction);
}

bool Globals::is_read_only(Id id, Value type, Word storage_class) const {
  switch (storage_class) {
    case spv::StorageClassUniformConstant:
    case spv::StorageClassPushConstant:
      return true;
    case spv::StorageClassInput:
      return (program_.definitions[id].flags & Definition::kChangingInput) == 0;
    case spv::StorageClassUniform: {
      Value block = graph_.info(type).element;
      if (graph_[block].op == spv::OpTypeArray || graph_[block].op == spv::OpTypeRuntimeArray)
        block = graph_.operand(block, 0);
      return graph_[block].op == spv::OpTypeStruct &&
             (program_.definitions[graph_[block].source].flags & Definition::kBufferBlock) == 0;
    }
    default:
      return false;
  }
}

Value Globals::make_variable(Id id, const Instruction& instruction) {
  const Word storage_class = instruction.operands[0];
  const std::uint8_t declared = program_.definitions[id].flags;
  const bool is_local = storage_class == spv::StorageClassFunction || storage_class == spv::StorageClassPrivate;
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
  graph_[variable].link = variable;
  return variable;
}

}  // namespace whittle
