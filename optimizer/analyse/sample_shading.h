// A fragment shader runs once for each sample if its code names a per-sample input, even where a constant switches that
// code off. The output must go on naming it.
#pragma once

#include "analyse/program.h"

namespace whittle::optimizer {

// `decoration` is a decoration and its operands.
constexpr bool forces_sample_shading(Words decoration) {
  return decoration[0] == spv::DecorationSample ||
         (decoration[0] == spv::DecorationBuiltIn &&
          (decoration[1] == spv::BuiltInSampleId || decoration[1] == spv::BuiltInSamplePosition));
}

// Fills each Entry::per_sample_inputs. The entry points and calls must be linked.
void find_per_sample_inputs(Program& program);

}  // namespace whittle::optimizer
