// Checks of the optimizer's own work, for tests and sanitizer builds. Each refuses with Cause::kUnsound.
#pragma once

#include "words/words.h"

namespace whittle {

#ifdef NDEBUG
inline constexpr bool kAlwaysVerifies = false;
#else
inline constexpr bool kAlwaysVerifies = true;
#endif

// The rules of SPIR-V that SPIRV-Tools' validator does not check.
void verify_output(Words words);

}  // namespace whittle
