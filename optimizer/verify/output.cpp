// Reads the finished words again, so that it shares no assumption with the code that wrote them.
#include "analyse/reader.h"
#include "verify/verify.h"

namespace whittle::optimizer {
namespace {

bool makes_handle(const Program& program, InstructionView instruction) {
  const Word opcode = instruction.opcode();
  if (opcode != spv::OpLoad && opcode != spv::OpCopyObject && opcode != spv::OpSampledImage && opcode != spv::OpImage)
    return false;
  const Word type = program.defining(instruction.type()).opcode();
  return type == spv::OpTypeImage || type == spv::OpTypeSampler || type == spv::OpTypeSampledImage;
}

// SPIR-V 2.16.1: images and samplers are loaded in the block that uses them.
std::optional<std::string> find_stray_handle(const Program& program, const Outline& outline) {
  for (const Block& block : outline.blocks) {
    for (Offset offset = block.begin; offset <= block.terminator; offset = program.after(offset)) {
      const InstructionView user = program.at(offset);
      Id stray = kNone;
      for_each_id(user.operands(), program.id_mask(user), [&](Id id) {
        const Offset made = program.definition(id).offset;
        if ((made < block.begin || made > block.terminator) && makes_handle(program, program.at(made))) stray = id;
      });
      if (stray != kNone)
        return "the output uses the image or sampler %" + std::to_string(stray.number()) +
               " outside the block that makes it";
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_fault_in_output(Words words) {
  Program program{.words = {words.begin(), words.end()}};
  try {
    return find_stray_handle(program, read_module(program));
  } catch (const Refusal&) {
    // Invalid input may give words that cannot be read. The validator says so, and says it better.
    return std::nullopt;
  }
}

}  // namespace whittle::optimizer
