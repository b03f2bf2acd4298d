// Attaches names and decorations to the ids that they are about.
#pragma once

#include "analyse/program.h"

namespace whittle::optimizer {

// Needs every id's definition. Decoration groups are dissolved into their targets.
void read_annotations(Program& program, std::span<const Offset> offsets);

}  // namespace whittle::optimizer
