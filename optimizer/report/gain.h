// Whether a rewrite pays, from counts alone.
#pragma once

#include "specialize/context.h"

namespace whittle {

// After liveness. Gives the reason why the driver is better off with the original; null if it is not.
const char* lack_of_gain(const Context& context, const Entry& entry);

}  // namespace whittle
