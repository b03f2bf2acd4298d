#include "analyse/step_writer.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <array>

#include "analyse/understood.h"

namespace whittle {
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
      first_assignments_(outline.blocks.size()) {
  for (BlockIndex block = 0; block < outline.blocks.size(); ++block)
    origins_[outline.blocks[block].label].index = block + 1;
  list_assignments();
  program.steps.reserve(outline.instruction_count + outline.blocks.size() + assignments_.size());
  if (program.has_locations) program.locations.reserve(program.steps.capacity());
}

void StepWriter::list_assignments() {
  end_block_ = static_cast<BlockIndex>(outline_.blocks.size());
  BlockIndex block = 0;
  for (const Offset offset : outline_.phis) {
    while (outline_.blocks[block].terminator < offset) ++block;
    const Words phi = program_.at(offset).words();
    for (std::size_t i = 3; i + 1 < phi.size(); i += 2) {
      std::uint32_t& first = first_assignments_[block_of(phi[i + 1])];
      assignments_.push_back({.phi = phi[2], .value = phi[i], .to = block, .next = first});
      first = static_cast<std::uint32_t>(assignments_.size() - 1);
    }
  }
}

BlockIndex StepWriter::block_of(Id label) const {
  const BlockIndex block = label < origins_.size() ? origins_[label].index - 1 : end_block_;
  if (block < first_block_ || block >= end_block_ || outline_.blocks[block].label != label) {
    refuse_id(label, "is not a block of the function that names it");
  }
  return block;
}

void StepWriter::start_function(FunctionIndex function) {
  first_block_ = outline_.first_blocks[function];
  end_block_ = outline_.first_blocks[function + 1];
  arm_ = 0;
}

StepWriter::Arm StepWriter::start_arm() {
  const Arm outer = arm_;
  arm_ = static_cast<Arm>(ended_.size());
  ended_.push_back(0);
  return outer;
}

void StepWriter::end_arm(Arm outer) {
  ended_[arm_] = 1;
  arm_ = outer;
}

void StepWriter::reload(Id id) {
  Origin& origin = origins_[id];
  if (origin.index >= size() || program_.steps[origin.index].offset != program_.definitions[id].offset) {
    refuse_id(id, "is used before its definition");
  }
  program_.steps[origin.index].escapes = true;
  origin.arm = arm_;
  add(StepKind::kReload, 0, id);
}

void StepWriter::add_assignments(BlockIndex from, std::optional<BlockIndex> to) {
  for (std::uint32_t link = first_assignments_[from]; link != 0; link = assignments_[link].next) {
    const Assignment& assignment = assignments_[link];
    if (to && assignment.to != *to) continue;
    use(assignment.value);
    add(StepKind::kAssign, 0, assignment.phi, assignment.value);
  }
}

void StepWriter::add_contents(BlockIndex block) {
  const Block& outline = outline_.blocks[block];
  location_ = {};
  const StepIndex before = size();
  for (Offset offset = outline.begin + length_of(program_.words[outline.begin]); offset < outline.terminator;
       offset += length_of(program_.words[offset])) {
    add_instruction(offset);
  }
  if (size() == before && opcode_of(program_.words[outline.terminator]) == spv::OpBranch)
    add(StepKind::kEmpty, outline.begin);
}

inline void StepWriter::add_definition(Step step, Id result) {
  step.traits = program_.definitions[result].traits;
  origins_[result] = {.arm = arm_, .index = size()};
  add(step);
}

void StepWriter::add_instruction(Offset offset) {
  const Word* words = &program_.words[offset];
  const Word opcode = opcode_of(words[0]);
  const grammar::Opcode& layout = grammar::find(opcode);
  const Words operands(words + layout.head, length_of(words[0]) - layout.head);
  Step step{.offset = offset,
            .a = grammar::id_mask(opcode, layout, operands),
            .kind = kOrdinaryKinds[opcode],
            .head = layout.head};
  if (step.kind == StepKind::kEmpty) {
    step = special_step(step);
    if (step.kind == StepKind::kEmpty) return;
  }
  if (step.kind != StepKind::kPhi) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (is_id(step.a, i)) use(operands[i]);
    }
  }
  if (layout.head == 3) {
    if (words[1] >= origins_.size()) refuse("a result's type is outside the module's bound");
    add_definition(step, words[2]);
  } else {
    add(step);
  }
}

StepKind StepWriter::extended_kind(InstructionView instruction, Offset offset) {
  const StepKind kind = kind_of_extended(program_.set(instruction[3]), instruction[4]);
  if (kind != StepKind::kDebug) return kind;
  // The two debug sets give the instructions that they share the same numbers.
  switch (instruction[4]) {
    case NonSemanticShaderDebugInfo100DebugScope:
      location_.scope = offset;
      return StepKind::kEmpty;
    case NonSemanticShaderDebugInfo100DebugNoScope:
      location_.scope = 0;
      return StepKind::kEmpty;
    case NonSemanticShaderDebugInfo100DebugLine:
      location_.line = offset;
      return StepKind::kEmpty;
    case NonSemanticShaderDebugInfo100DebugNoLine:
      location_.line = 0;
      return StepKind::kEmpty;
    default:
      return kind;
  }
}

// kEmpty for an instruction that needs no step.
Step StepWriter::special_step(Step step) {
  const InstructionView instruction = program_.at(step.offset);
  switch (instruction.opcode()) {
    case spv::OpNop:
    case spv::OpSelectionMerge:
    case spv::OpLoopMerge:
    case spv::OpUndef:
      break;
    case spv::OpLine:
    case spv::OpNoLine:
      location_.line = instruction.opcode() == spv::OpLine ? step.offset : 0;
      break;
    case spv::OpVariable:
    case spv::OpUntypedVariableKHR:
      if (instruction[3] != spv::StorageClassFunction)
        refuse("a variable inside a function has a global storage class");
      if (initializer_of(instruction) != 0) step.kind = StepKind::kInitialize;
      break;
    case spv::OpPhi:
      step.kind = StepKind::kPhi;
      step.a = instruction[2];
      break;
    case spv::OpExtInst:
    case spv::OpExtInstWithForwardRefsKHR:
      step.a = program_.id_mask(instruction);
      step.kind = extended_kind(instruction, step.offset);
      break;
    case spv::OpFunctionCall:
      step.kind = StepKind::kCall;
      step.b = program_.function_index(instruction[3]);
      break;
    case spv::OpImageRead:
      // The Vulkan memory model marks volatile reads by an operand.
      step.kind = program_.has_volatile || program_.at(program_.memory_model)[2] == spv::MemoryModelVulkan
                      ? StepKind::kEffect
                      : StepKind::kRemovable;
      break;
    default:
      if (step.head == 2 || instruction.layout().is_declaration) {
        refuse(grammar::name(instruction.opcode()) + " is inside a function");
      }
      step.kind = kind_of(instruction.opcode());
  }
  return step;
}

}  // namespace whittle
