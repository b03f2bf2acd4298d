// A graph as text, for people. vN is the node with index N.
#pragma once

#include <string>

#include "ir/graph.h"

namespace whittle::optimizer {

// One line, without its end, and without a construct's arms.
std::string print_node(const Graph& graph, Value value);

// The live globals and functions. In a function, a node that is not live is shown too, and marked.
std::string print_graph(const Graph& graph);

}  // namespace whittle::optimizer
