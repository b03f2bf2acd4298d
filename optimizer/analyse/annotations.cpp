#include "analyse/annotations.h"

#include "analyse/sample_shading.h"

namespace whittle::optimizer {
namespace {

Definition& target(Program& program, Id id) {
  if (!program.definitions.has(id) || program.definitions[id].offset == kNone)
    refuse("an annotation's target is not defined");
  return program.definitions[id];
}

void link(Program& program, Definition& definition, Offset offset, Word member) {
  // Groups multiply decorations by targets.
  if (program.annotations.size() > 16 * program.words.size())
    refuse(Cause::kOverLimit, "its decoration groups expand too far");
  definition.annotations =
      program.annotations.add(Annotation{.offset = offset, .next = definition.annotations, .member = member});
}

// Demotion changes the first; in ray tracing, calling another shader may change the others.
bool may_change(Word built_in) {
  switch (built_in) {
    case spv::BuiltInHelperInvocation:
    case spv::BuiltInRayTmaxKHR:
    case spv::BuiltInSubgroupSize:
    case spv::BuiltInSubgroupLocalInvocationId:
    case spv::BuiltInSubgroupEqMask:
    case spv::BuiltInSubgroupGeMask:
    case spv::BuiltInSubgroupGtMask:
    case spv::BuiltInSubgroupLeMask:
    case spv::BuiltInSubgroupLtMask:
    case spv::BuiltInSMIDNV:
    case spv::BuiltInWarpIDNV:
      return true;
    default:
      return false;
  }
}

// `decoration` is the decoration and its literals, on `id` or on one of its members.
void note_meaning(Program& program, Id id, Words decoration) {
  Definition& definition = program.definitions[id];
  if (forces_sample_shading(decoration)) definition.flags |= Definition::kPerSample;
  switch (decoration[0]) {
    case spv::DecorationVolatile:
    case spv::DecorationCoherent:
      definition.flags |= Definition::kVolatile;
      program.has_volatile = true;
      program.has_volatile_members |= program.at(definition.offset).opcode() != spv::OpVariable;
      break;
    case spv::DecorationBufferBlock:
      definition.flags |= Definition::kBufferBlock;
      break;
    case spv::DecorationInvariant:
      program.has_invariant = true;
      break;
    case spv::DecorationLinkageAttributes:
      definition.flags |= Definition::kLinked;
      if (decoration.back() != spv::LinkageTypeImport) program.exports.push_back(id);
      break;
    case spv::DecorationBuiltIn:
      if (may_change(decoration[1])) definition.flags |= Definition::kChangingInput;
      if (decoration[1] == spv::BuiltInWorkgroupSize) program.workgroup_sizes.push_back(id);
      break;
    default:
      break;
  }
}

void decorate(Program& program, Id id, Offset offset, Word member) {
  Definition& definition = target(program, id);
  const InstructionView instruction = program.at(offset);
  const Words decoration = decoration_in(instruction);
  const bool is_on_member = decorates_member(instruction.opcode()) || member != Annotation::kWhole;
  const Traits trait = is_on_member ? Traits::kAnnotated : trait_of(decoration[0]);
  definition.traits = definition.traits | trait;
  program.has_id_decorations |= decorates_with_ids(instruction.opcode());
  const bool is_group = program.at(definition.offset).opcode() == spv::OpDecorationGroup;
  if (trait == Traits::kAnnotated || is_group) link(program, definition, offset, member);
  if (trait == Traits::kAnnotated && !is_group) note_meaning(program, id, decoration);
}

void apply_group(Program& program, Id group, Id id, Word member) {
  if (program.defining(group).opcode() != spv::OpDecorationGroup || id == group)
    refuse("a decoration group is misused");
  for (AnnotationIndex at = program.definitions[group].annotations; at != kNone; at = program.annotations[at].next) {
    const Offset offset = program.annotations[at].offset;
    if (!is_name(program.at(offset).opcode())) decorate(program, id, offset, member);
  }
}

void read_annotation(Program& program, Offset offset) {
  const InstructionView instruction = program.at(offset);
  const Words operands = instruction.operands();
  grammar::id_mask(instruction.opcode(), instruction.layout(), operands);
  switch (instruction.opcode()) {
    case spv::OpName:
    case spv::OpMemberName:
      link(program, target(program, instruction.id(1)), offset, Annotation::kWhole);
      break;
    case spv::OpGroupDecorate:
      for (const Word id : operands.subspan(1)) apply_group(program, instruction.id(1), Id(id), Annotation::kWhole);
      break;
    case spv::OpGroupMemberDecorate:
      for (std::size_t i = 1; i + 1 < operands.size(); i += 2)
        apply_group(program, instruction.id(1), Id(operands[i]), operands[i + 1]);
      break;
    default:
      decorate(program, instruction.id(1), offset, Annotation::kWhole);
      break;
  }
}

}  // namespace

void read_annotations(Program& program, std::span<const Offset> offsets) {
  program.annotations.reserve(offsets.size() + 1);
  for (const Offset offset : offsets) read_annotation(program, offset);
}

}  // namespace whittle::optimizer
