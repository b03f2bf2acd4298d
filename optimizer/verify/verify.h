// Checks of the optimizer's own work, for tests and sanitizer builds. Each gives the first fault that it finds.
#pragma once

#include <optional>
#include <string>

#include "ir/graph.h"

namespace whittle::optimizer {

#ifdef NDEBUG
inline constexpr bool kAlwaysVerifies = false;
#else
inline constexpr bool kAlwaysVerifies = true;
#endif

// What the writers rely on in the live part of a graph: the shape of each construct, where exits go, and that each
// value dominates its uses. Types are left to the validator.
std::optional<std::string> find_fault_in_graph(const Graph& graph);

// The rules of SPIR-V that SPIRV-Tools' validator does not check.
std::optional<std::string> find_fault_in_output(Words words);

}  // namespace whittle::optimizer
