// What Whittle knows beyond the grammar: which extensions and instruction sets it understands.
#pragma once

#include <string>

#include "analyse/opcodes.h"
#include "analyse/program.h"

namespace whittle::optimizer {

// These refuse what is not understood.
void check_extension(const std::string& name);
void check_capability(Word capability);
InstructionSet instruction_set(const std::string& name);

StepKind kind_of_extended(InstructionSet set, Word instruction);

}  // namespace whittle::optimizer
