#include "specialize/sample_loads.h"

#include <utility>

namespace whittle::optimizer {
namespace {

struct InputBlock {
  Value type;
  std::size_t array_depth;  // around it
};

InputBlock block_in(const Graph& graph, Value variable) {
  InputBlock block{graph.info_of(variable).element, 0};
  for (; graph.info(block.type).kind == TypeKind::kArray; ++block.array_depth)
    block.type = graph.info(block.type).element;
  return block;
}

}  // namespace

bool is_read(Context& context, Value variable, Word member) {
  const Graph& graph = context.graph;
  if (member == Annotation::kWhole || !graph[variable].is(Node::kLive)) return graph[variable].is(Node::kLive);
  context.spend(graph.size() / 16);
  const std::size_t position = 1 + block_in(graph, variable).array_depth;
  for (Value value = variable; value < graph.end(); ++value) {
    const Node& node = graph[value];
    if (!node.is(Node::kLive) || (!is_typed_chain(node.op) && node.op != spv::OpLoad) ||
        graph.operand(value, 0) != variable)
      continue;
    if (node.op == spv::OpLoad ||
        (position < node.count && splat_bits(graph, graph.operand(value, position)) == member))
      return true;
  }
  return false;
}

Value prepend_load(Context& context, Value function, Value variable, Word member) {
  Graph& graph = context.graph;
  const Value head = graph.body_of(function).head;
  const Value first = std::exchange(graph[head].next, kNone);
  graph.tail = graph.parent = head;
  graph.location = kNone;
  Value pointer = variable;
  Value type = graph.info_of(variable).element;
  if (member != Annotation::kWhole) {
    const InputBlock block = block_in(graph, variable);
    const Value index_type = uint_type(graph, context.program);
    std::vector<Operand> chain{variable};
    for (std::size_t i = 0; i < block.array_depth; ++i) chain.emplace_back(make_scalar(graph, index_type, 0));
    chain.emplace_back(make_scalar(graph, index_type, member));
    type = graph.member_type(block.type, member);
    if (type == kNone) refuse("a decoration names a member that its block does not have");
    pointer = graph.append_unrooted({.op = spv::OpAccessChain,
                                     .type = pointer_type(graph, context.program, spv::StorageClassInput, type),
                                     .operands = chain});
  }
  const Value load = graph.append_unrooted({.op = spv::OpLoad, .type = type, .operands = operand_list(pointer)});
  graph[load].next = first;
  return load;
}

}  // namespace whittle::optimizer
