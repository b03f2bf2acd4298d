#include "gain/shape.h"

#include <algorithm>

namespace whittle::optimizer {
namespace {

constexpr std::uint32_t kOrdinaryDepth = 12;

bool opens_level(const Node& node) {
  return node.op == kOpIf || node.op == kOpGuard || node.op == kOpBlock || node.op == kOpSwitch || node.op == kOpLoop;
}

}  // namespace

Shape measure_shape(const Graph& graph) {
  struct Place {
    std::uint32_t depth = 0;
    std::uint32_t constructs_passed = 0;  // on the way to the latest of the nodes in it
  };
  Shape shape;
  Table<Value, Place> places(graph.size());
  for (Value value(1); value < graph.end(); ++value) {
    const Node& node = graph[value];
    // A parent is made before what it holds, unless a rollback has left a stale one in a global node.
    Place& outer = places[node.parent < value ? node.parent : kNone];
    const bool is_level = node.is(Node::kLive) && opens_level(node);
    outer.constructs_passed += is_level ? 1 : 0;
    places[value] = {outer.depth + (is_level ? 1 : 0), outer.constructs_passed};
    shape.span += node.is(Node::kLive) ? outer.constructs_passed : 0;
    const std::uint64_t beyond = places[value].depth - std::min(places[value].depth, kOrdinaryDepth);
    shape.nesting += is_level ? beyond * beyond : 0;
  }
  return shape;
}

}  // namespace whittle::optimizer
