// Whether a rewrite pays, from counts alone, so that the answer is the same on every run.
#pragma once

#include "specialize/context.h"

namespace whittle {

// After liveness. Gives the reason why the driver is better off with the original; null if it is not.
const char* lack_of_gain(const Context& context);

}  // namespace whittle
