#include "gain/shape.h"

#include <bit>

namespace whittle::optimizer {
namespace {

constexpr std::uint32_t kOrdinaryPhiOperands = 4;
constexpr std::uint32_t kOrdinaryDepth = 12;

bool opens_level(const Node& node) {
  return node.op == kOpIf || node.op == kOpGuard || node.op == kOpBlock || node.op == kOpSwitch || node.op == kOpLoop;
}

}  // namespace

std::uint64_t count_variable_visits(Words words) {
  // Ids share entries if they are sparser than the words, which only blurs the count.
  std::vector<bool> is_local(std::bit_ceil(words.size()));
  const auto entry_of = [&](Word id) { return is_local[id & (is_local.size() - 1)]; };
  std::uint64_t visits = 0;
  std::uint64_t accesses = 0;
  std::uint64_t blocks = 0;
  std::size_t entry_points = 0;
  for (const RawInstruction instruction : instructions_of(words)) {
    switch (instruction.opcode()) {
      case spv::OpEntryPoint:
        ++entry_points;
        break;
      case spv::OpVariable:
        entry_of(instruction.word(2)) = instruction.word(3) == spv::StorageClassFunction;
        break;
      case spv::OpLoad:
      case spv::OpStore:
        accesses += entry_of(instruction.word(instruction.opcode() == spv::OpLoad ? 3 : 1)) ? 1 : 0;
        break;
      case spv::OpLabel:
        ++blocks;
        break;
      case spv::OpFunctionEnd:
        visits += std::exchange(accesses, 0) * std::exchange(blocks, 0);
        break;
      default:
        break;
    }
  }
  return entry_points == 1 ? visits : 0;
}

Excess measure_excess(const Graph& graph) {
  Excess excess;
  std::vector<std::uint32_t> depths(graph.size());
  for (Value value(1); value < graph.end(); ++value) {
    const Node& node = graph[value];
    const bool is_level = node.is(Node::kLive) && opens_level(node);
    // A parent is made before what it holds, unless a rollback has left a stale one in a global node.
    const std::uint32_t depth = (node.parent < value ? depths[node.parent.number()] : 0) + (is_level ? 1 : 0);
    depths[value.number()] = depth;
    const std::uint64_t beyond = depth - std::min(depth, kOrdinaryDepth);
    if (is_level) excess.nesting_squared += beyond * beyond;
    if (node.is(Node::kLive) && node.op == spv::OpPhi)
      excess.phi_operands += node.count - std::min<std::uint32_t>(node.count, kOrdinaryPhiOperands);
  }
  return excess;
}

}  // namespace whittle::optimizer
