// What each of kMeasureNames saves or costs. scripts/gain/fit.py prints the rows; docs/gain.md has the method.
#pragma once

#include "whittle/optimizer.h"

namespace whittle::optimizer {

struct Weights {
  Compiler compiler;
  std::array<std::int64_t, kMeasureNames.size()> nanoseconds;
};

// clang-format off
inline constexpr auto kWeights = std::to_array<Weights>({
    {Compiler::kRadv, {0, 2061, 788, 719, 24113, 32603, 63433, 31955, 14506, -611639, -2388, 0, -5313, -717, -28274, -126}},
    {Compiler::kAnv, {9, 2856, 468, 1654, 30464, 21621, 106283, 24051, 30255, -600000, -3160, 0, -8507, 0, -39215, -104}},
    {Compiler::kNvk, {21, 2104, 600, 0, 14435, 52873, 44173, 70060, 32363, -629606, -2318, 0, -7696, 0, -50547, -118}},
    {Compiler::kTurnip, {0, 2155, 553, 959, 18514, 44307, 60389, 92214, 17440, -601034, -2250, 0, -6227, 0, -41980, -147}},
    {Compiler::kLavapipe, {14, 1215, 82, 1299, 10201, 22530, 40718, 91747, 8127, -612426, -1639, 0, -3998, 0, -19079, -118}},
});
// clang-format on

}  // namespace whittle::optimizer
