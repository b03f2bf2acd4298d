// The measures of an output on which time depends more steeply than on its size.
#pragma once

#include "ir/graph.h"

namespace whittle::optimizer {

// Of a graph's live nodes.
struct Shape {
  std::uint64_t span = 0;     // summed over nodes, the constructs that start before it and around it
  std::uint64_t nesting = 0;  // summed over constructs, the square of the depth beyond the first few levels
};

Shape measure_shape(const Graph& graph);

}  // namespace whittle::optimizer
