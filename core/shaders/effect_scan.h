#pragma once

#include <cstdint>
#include <span>

namespace whittle {

// Whether a fragment module plainly writes a whole colour output, discards, or writes depth or storage, whatever its
// constants. One pass over words that it does not trust, which spares most small shaders an analysis whose only use
// would be a warning. False when in doubt.
bool plainly_has_effect(std::span<const std::uint32_t> words);

}  // namespace whittle
