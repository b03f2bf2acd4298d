#include "report/gain.h"

namespace whittle {

bool may_gain(std::span<const std::uint32_t> words) { return words.size() > 2048; }

const char* lack_of_gain(const Context& context, const Entry& entry) {
  const Graph& graph = context.graph;
  std::size_t live = 0;
  for (Value value = 0; value < graph.size(); ++value) live += graph[value].is(Node::kLive) ? 1 : 0;
  return 3 * live + 500 > context.program.functions[entry.function].expanded_steps ? "too little of it is dead"
                                                                                   : nullptr;
}

}  // namespace whittle
