// The measures of a module on which time depends more steeply than on its size.
#pragma once

#include "ir/graph.h"

namespace whittle::optimizer {

// Loads and stores of whole local variables times blocks, summed over functions. To turn variables into values, a
// driver may visit every block for each. 0 for a module with several entry points. `words` need not be valid.
std::uint64_t count_variable_visits(Words words);

// What goes beyond the ordinary in a graph's live nodes.
struct Excess {
  std::uint64_t phi_operands = 0;     // beyond the first few of each phi
  std::uint64_t nesting_squared = 0;  // summed over constructs, of the depth beyond the first few levels
};

Excess measure_excess(const Graph& graph);

}  // namespace whittle::optimizer
