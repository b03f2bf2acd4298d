#include "specialize/wide_phis.h"

#include <map>

namespace whittle::optimizer {

namespace {

// A variable's phis may have this many operands for each value that is stored to it.
constexpr std::size_t kOperandsPerStore = 4;
// Variables in memory hide constants, so the excess must be over this, and over one operand for this many nodes.
constexpr std::size_t kSmallestExcess = 64;
constexpr std::size_t kNodesPerExcessOperand = 2;

struct Cost {
  std::size_t operands = 0;
  std::unordered_set<Value> stored;

  [[nodiscard]] std::size_t excess() const { return operands - std::min(operands, kOperandsPerStore * stored.size()); }
};

}  // namespace

void avoid_wide_phis(const Contents& contents, Plan& plan) {
  const Graph& graph = contents.graph;
  const std::size_t tolerated = std::max(kSmallestExcess, contents.live_count / kNodesPerExcessOperand);
  if (contents.phi_operands <= tolerated) return;
  std::map<Id, Cost> by_variable;
  for (Value phi(1); phi < graph.end(); ++phi) {
    const Node& node = graph[phi];
    if (node.op != spv::OpPhi || !node.is(Node::kLive) || node.source == kNone ||
        contents.program.defining(node.source).opcode() != spv::OpVariable) {
      continue;
    }
    Cost& cost = by_variable[node.source];
    cost.operands += node.count;
    for (const Value operand : graph.operands(phi)) {
      if (graph[operand].op != spv::OpPhi || graph[operand].source != node.source) cost.stored.insert(operand);
    }
  }
  std::size_t excess = 0;
  for (const auto& [variable, cost] : by_variable) excess += cost.excess();
  if (excess <= tolerated) return;
  for (const auto& [variable, cost] : by_variable) {
    if (cost.excess() != 0) plan.keep_in_memory(variable);
  }
  plan.note_improvement();
}

}  // namespace whittle::optimizer
