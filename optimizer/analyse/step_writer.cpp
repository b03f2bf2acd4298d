#include "analyse/step_writer.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <array>

#include "analyse/understood.h"

namespace whittle::optimizer {
namespace {

// Opcodes that need no more than their operands checked get their kind; the others get kEmpty.
constexpr auto kOrdinaryKinds = [] {
  std::array<StepKind, grammar::kOpcodeLimit> kinds{};
  for (Word opcode = 0; opcode < kinds.size(); ++opcode) {
    const StepKind kind = kind_of(opcode);
    kinds.at(opcode) = kind == StepKind::kEffect || kind == StepKind::kCall ? StepKind::kEmpty : kind;
  }
  return kinds;
}();

}  // namespace

StepWriter::StepWriter(Program& program, const Outline& outline)
    : program_(program),
      outline_(outline),
      origins_(program.definitions.size()),
      blocks_(program.definitions.size()),
      first_assignments_(outline.blocks.size()) {
  for (BlockIndex block{}; outline.blocks.has(block); ++block) blocks_[outline.blocks[block].label] = block;
  list_assignments();
  program.steps.reserve(outline.instruction_count + outline.blocks.size() + assignments_.size());
  if (program.has_locations) program.locations.reserve(program.steps.capacity());
}

void StepWriter::list_assignments() {
  end_block_ = outline_.blocks.end_key();
  BlockIndex block{};
  for (const Offset offset : outline_.phis) {
    while (outline_.blocks[block].terminator < offset) ++block;
    const InstructionView phi = program_.at(offset);
    for (std::size_t i = 3; i + 1 < phi.words().size(); i += 2) {
      AssignmentIndex& first = first_assignments_[block_of(phi.id(i + 1))];
      first = assignments_.add(Assignment{.phi = phi.id(2), .value = phi.id(i), .to = block, .next = first});
    }
  }
}

BlockIndex StepWriter::block_of(Id label) const {
  const BlockIndex block = blocks_.has(label) ? blocks_[label] : end_block_;
  if (block < first_block_ || block >= end_block_ || outline_.blocks[block].label != label) {
    refuse_id(label, "is not a block of the function that names it");
  }
  return block;
}

void StepWriter::start_function(FunctionIndex function) {
  first_block_ = outline_.first_blocks[function];
  end_block_ = outline_.first_blocks[function + 1];
  arm_ = {};
}

StepWriter::Arm StepWriter::start_arm() {
  const Arm outer = arm_;
  arm_ = ended_.add();
  return outer;
}

void StepWriter::end_arm(Arm outer) {
  ended_[arm_] = 1;
  arm_ = outer;
}

void StepWriter::reload(Id id) {
  Origin& origin = origins_[id];
  if (origin.step >= end() || program_.steps[origin.step].offset != program_.definitions[id].offset) {
    refuse_id(id, "is used before its definition");
  }
  program_.steps[origin.step].escapes = true;
  origin.arm = arm_;
  add(Step::reload(id));
}

void StepWriter::add_assignments(BlockIndex from, std::optional<BlockIndex> to) {
  for (AssignmentIndex link = first_assignments_[from]; link != kNone; link = assignments_[link].next) {
    const Assignment& assignment = assignments_[link];
    if (to && assignment.to != *to) continue;
    use(assignment.value);
    add(Step::assignment(assignment.phi, assignment.value));
  }
}

void StepWriter::add_contents(BlockIndex block) {
  const Block& outline = outline_.blocks[block];
  location_ = {};
  const StepIndex before = end();
  for (Offset offset = program_.after(outline.begin); offset < outline.terminator; offset = program_.after(offset))
    add_instruction(offset);
  if (end() == before && program_.at(outline.terminator).opcode() == spv::OpBranch) add(Step::empty(outline.begin));
}

inline void StepWriter::add_definition(Step step, Id result) {
  step.traits = program_.definitions[result].traits;
  origins_[result] = {.arm = arm_, .step = end()};
  add(step);
}

void StepWriter::add_instruction(Offset offset) {
  const InstructionView instruction = program_.at(offset);
  const grammar::Opcode& layout = instruction.layout();
  const Words operands = instruction.words().subspan(layout.head);
  const IdMask mask = grammar::id_mask(instruction.opcode(), layout, operands);
  const StepKind kind = kOrdinaryKinds[instruction.opcode()];
  Step step = kind != StepKind::kEmpty ? Step::instruction(kind, offset, mask) : special_step(offset, mask);
  if (step.kind == StepKind::kEmpty) return;
  step.head = layout.head;
  if (step.kind != StepKind::kPhi) for_each_id(operands, step.mask(), [&](Id id) { use(id); });
  if (layout.head == 3) {
    if (!origins_.has(instruction.id(1))) refuse("a result's type is outside the module's bound");
    add_definition(step, instruction.id(2));
  } else {
    add(step);
  }
}

StepKind StepWriter::extended_kind(InstructionView instruction, Offset offset) {
  const StepKind kind = kind_of_extended(program_.set_of(instruction), instruction[4]);
  if (kind != StepKind::kDebug) return kind;
  // The two debug sets give the instructions that they share the same numbers.
  switch (instruction[4]) {
    case NonSemanticShaderDebugInfo100DebugScope:
      location_.scope = offset;
      return StepKind::kEmpty;
    case NonSemanticShaderDebugInfo100DebugNoScope:
      location_.scope = kNone;
      return StepKind::kEmpty;
    case NonSemanticShaderDebugInfo100DebugLine:
      location_.line = offset;
      return StepKind::kEmpty;
    case NonSemanticShaderDebugInfo100DebugNoLine:
      location_.line = kNone;
      return StepKind::kEmpty;
    default:
      return kind;
  }
}

// kEmpty for an instruction that needs no step.
Step StepWriter::special_step(Offset offset, IdMask mask) {
  const InstructionView instruction = program_.at(offset);
  const auto of_kind = [&](StepKind kind) { return Step::instruction(kind, offset, mask); };
  switch (instruction.opcode()) {
    case spv::OpNop:
    case spv::OpSelectionMerge:
    case spv::OpLoopMerge:
    case spv::OpUndef:
      return {};
    case spv::OpLine:
    case spv::OpNoLine:
      location_.line = instruction.opcode() == spv::OpLine ? offset : kNone;
      return {};
    case spv::OpVariable:
    case spv::OpUntypedVariableKHR:
      if (instruction[3] != spv::StorageClassFunction)
        refuse("a variable inside a function has a global storage class");
      return initializer_of(instruction) != kNone ? of_kind(StepKind::kInitialize) : Step();
    case spv::OpPhi:
      return Step::phi(offset, instruction.id(2));
    case spv::OpExtInst:
    case spv::OpExtInstWithForwardRefsKHR:
      mask = program_.id_mask(instruction);
      return of_kind(extended_kind(instruction, offset));
    case spv::OpFunctionCall:
      return Step::call(offset, program_.function_index(instruction.id(3)));
    case spv::OpImageRead:
      // The Vulkan memory model marks volatile reads by an operand.
      return of_kind(program_.has_volatile || program_.at(program_.memory_model)[2] == spv::MemoryModelVulkan
                         ? StepKind::kEffect
                         : StepKind::kRemovable);
    default:
      if (instruction.layout().head == 2 || instruction.layout().is_declaration)
        refuse(grammar::name(instruction.opcode()) + " is inside a function");
      return of_kind(kind_of(instruction.opcode()));
  }
}

}  // namespace whittle::optimizer
