#pragma once

#include <cstdint>
#include <span>

#include "whittle/validate.h"

namespace whittle {

// The verdict of is_valid(), in less time: the validator runs in an arena, and parses the module once.
bool passes_validator(std::span<const std::uint32_t> words, const Rules& rules);

}  // namespace whittle
