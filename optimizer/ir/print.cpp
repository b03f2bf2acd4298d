#include "ir/print.h"

#include "base/indented_text.h"

namespace whittle::optimizer {
namespace {

// In the order of their numbers, from kOpNothing.
constexpr std::array kOwnOpNames{"nothing", "if",   "guard", "block",   "loop-body",    "switch",
                                 "case",    "loop", "exit",  "same-as", "slot-pointer", "location"};
static_assert(kOwnOpNames.size() == kOpLocation - kOpNothing + 1);

std::string name_of(Value value) { return value != kNone ? 'v' + std::to_string(value.number()) : "none"; }

class GraphPrinter {
 public:
  explicit GraphPrinter(const Graph& graph) : graph_(graph) {}

  void print_function(const Body& body) {
    text.add_line(0, "");
    print_line(0, body.function);
    for (const Value parameter : body.parameters) print_line(1, parameter);
    for (const Value variable : body.variables) print_line(1, variable);
    for (waiting_.push_back({body.head, 1}); !waiting_.empty();) {
      const List list = waiting_.back();
      waiting_.pop_back();
      if (list.first == kNone) continue;
      if (list.heading != nullptr) text.add_line(list.depth - 1, list.heading);
      waiting_.push_back({graph_[list.first].next, list.depth});
      if (graph_[list.first].op != kOpNothing) print_with_arms(list.first, list.depth);
    }
  }

  void print_line(std::size_t depth, Value value) {
    text.add_line(depth, print_node(graph_, value) +
                             (graph_[value].is(Node::kLive) || graph_[value].op == kOpCase ? "" : "  ; dead"));
  }

  IndentedText text;

 private:
  struct List {
    Value first;
    std::size_t depth;
    const char* heading = nullptr;
  };

  void print_with_arms(Value value, std::size_t depth) {
    print_line(depth, value);
    if (!graph_[value].has_construct()) return;
    const Construct& construct = graph_.construct(value);
    const bool is_case = graph_[value].op == kOpCase;
    // The last to be pushed is the first to be printed.
    if (!is_case) waiting_.push_back({construct.phis, depth + 1, "merge"});
    waiting_.push_back({construct.arms[1], depth + 1, "else"});
    waiting_.push_back({construct.arms[0], depth + 1});
    waiting_.push_back({is_case ? construct.phis : construct.loop_phis, depth + 1});
  }

  const Graph& graph_;
  std::vector<List> waiting_;
};

}  // namespace

std::string print_node(const Graph& graph, Value value) {
  const Node& node = graph[value];
  std::string line = node.is(Node::kHasResult) || node.has_construct() ? name_of(value) + " = " : "";
  line += is_spirv(node.op) ? grammar::name(node.op) : kOwnOpNames.at(node.op - kOpNothing);
  if (node.has_construct() && graph.construct(value).negated) line += " not";
  if (node.has_construct() && graph.construct(value).is_default) line += " default";
  if (node.has_exit()) line += ' ' + name_of(graph.target_of(value));
  for (std::size_t i = 0; i < node.count; ++i) {
    line += ' ';
    line += node.mask.is_id(i) ? name_of(graph.operand(value, i)) : std::to_string(graph.literal_operand(value, i));
  }
  if (node.type != kNone) line += " : " + name_of(node.type);
  if (node.source != kNone) line += " (%" + std::to_string(node.source.number()) + ")";
  return line;
}

std::string print_graph(const Graph& graph) {
  GraphPrinter printer(graph);
  for (const std::span<const Value> globals : {graph.globals.all(), std::span<const Value>(graph.metadata)}) {
    for (const Value value : globals) {
      if (graph[value].is(Node::kLive)) printer.print_line(0, value);
    }
  }
  for (const Body& body : graph.bodies) {
    if (graph[body.function].is(Node::kLive)) printer.print_function(body);
  }
  return printer.text.take();
}

}  // namespace whittle::optimizer
