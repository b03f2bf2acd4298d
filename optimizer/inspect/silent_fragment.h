// Finds fragment shaders that write none of their colour outputs whole.
#pragma once

#include <optional>

#include "ir/contents.h"

namespace whittle::optimizer {

std::optional<SilentFragment> find_silent_fragment(const Contents& contents, std::size_t entry);

}  // namespace whittle::optimizer
