// Reads the finished words again, so that it shares no assumption with the code that wrote them.
#include "analyse/reader.h"
#include "verify/verify.h"

namespace whittle {
namespace {

bool makes_handle(const Program& program, InstructionView instruction) {
  const Word opcode = instruction.opcode();
  if (opcode != spv::OpLoad && opcode != spv::OpCopyObject && opcode != spv::OpSampledImage && opcode != spv::OpImage)
    return false;
  const Word type = program.defining(instruction.type()).opcode();
  return type == spv::OpTypeImage || type == spv::OpTypeSampler || type == spv::OpTypeSampledImage;
}

// SPIR-V 2.16.1: images and samplers are loaded in the block that uses them.
std::optional<Id> find_stray_handle(const Program& program, const Outline& outline) {
  for (const Block& block : outline.blocks) {
    for (const RawInstruction raw : InstructionRange(Words(program.words).subspan(block.begin))) {
      const InstructionView user(raw.words().data());
      const IdMask mask = program.id_mask(user);
      const Words operands = user.operands();
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if (!is_id(mask, i)) continue;
        const Offset made = program.definition(operands[i]).offset;
        if ((made < block.begin || made > block.terminator) && makes_handle(program, program.at(made)))
          return operands[i];
      }
      if (raw.offset_in(program.words) == block.terminator) break;
    }
  }
  return std::nullopt;
}

}  // namespace

void verify_output(Words words) {
  Program program{.words = {words.begin(), words.end()}};
  std::optional<Id> stray;
  try {
    stray = find_stray_handle(program, read_module(program));
  } catch (const Refusal&) {
    // Invalid input may give words that cannot be read. The validator says so, and says it better.
    return;
  }
  if (stray)
    refuse(Cause::kUnsound,
           "the output uses the image or sampler %" + std::to_string(*stray) + " outside the block that makes it");
}

}  // namespace whittle
