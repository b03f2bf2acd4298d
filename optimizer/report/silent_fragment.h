// Finds fragment shaders that write none of their colour outputs whole.
#pragma once

#include <optional>

#include "specialize/context.h"

namespace whittle {

// Needs the graph's liveness.
std::optional<SilentFragment> find_silent_fragment(const Context& context, std::size_t entry);

}  // namespace whittle
