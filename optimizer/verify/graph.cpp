// Follows each function's live nodes in the order in which they run. A point in a function is named by the last node
// that dominates it, and each node knows the point before it, so the nodes form a dominator tree.
#include <utility>

#include "ir/print.h"
#include "verify/verify.h"

namespace whittle::optimizer {
namespace {

struct Fault {
  Value node;
  const char* what;
};

class GraphVerifier {
 public:
  explicit GraphVerifier(const Graph& graph) : graph_(graph), places_(graph.size()) {}

  void run() {
    for (Value value(1); value < graph_.end(); ++value) {
      if (graph_[value].is(Node::kLive) && graph_[value].is(Node::kGlobal)) check_operands(value);
    }
    for (const Body& body : graph_.bodies) {
      if (graph_[body.function].is(Node::kLive) && body.head != kNone) check_function(body);
    }
  }

 private:
  struct Place {
    Value before{};
    std::uint32_t depth = 0;  // 0 until it is met
    bool dominates = false;   // the current point
  };

  struct Open {
    Value node{};
    Value current_case{};
    bool is_in_second_arm = false;
    Value after{};  // the point that dominates all its exits so far
    std::uint32_t exits = 0;
  };

  static void require(bool holds, Value node, const char* what) {
    if (!holds) throw Fault{node, what};
  }

  void define(Value value) {
    require(places_[value].depth == 0, value, "is in the tree twice");
    places_[value] = {.before = point_, .depth = places_[point_].depth + 1, .dominates = true};
    point_ = value;
  }

  [[nodiscard]] Value common_dominator(Value a, Value b) const {
    while (a != b) {
      Value& deeper = places_[a].depth > places_[b].depth ? a : b;
      deeper = places_[deeper].before;
    }
    return a;
  }

  void move_to(Value point) {
    const Value common = common_dominator(point_, point);
    for (; point_ != common; point_ = places_[point_].before) places_[point_].dominates = false;
    for (point_ = point; point != common; point = places_[point].before) places_[point].dominates = true;
  }

  void check_use(Value user, Value used) const {
    for (std::size_t hops = 0; graph_[used].op == kOpSameAs && hops < graph_.size(); ++hops)
      used = graph_.operand(used, 0);
    const Node& node = graph_[used];
    require(used != kNone || graph_[user].op == kOpLocation, user, "lacks an operand");
    require(node.is(Node::kLive), user, "uses a node that is not live");
    require(used == kNone || is_spirv(node.op), user, "uses a node that is no instruction");
    require(node.is(Node::kGlobal) || places_[used].dominates, user, "uses a value that does not dominate it");
  }

  void check_operands(Value user) const {
    graph_.for_each_value_in(user, [&](Value used) { check_use(user, used); });
  }

  // One of the paths into a list of phis ends here.
  void check_path(Value phis, std::size_t path, std::size_t paths) const {
    for (Value phi = graph_.first_live(phis); phi != kNone; phi = graph_.first_live(graph_[phi].next)) {
      require(graph_[phi].op == spv::OpPhi && graph_[phi].count == paths, phi,
              "is not a phi with an operand for each path");
      check_use(phi, graph_.operand(phi, path));
    }
  }

  void define_phis(Value phis) {
    for (Value phi = graph_.first_live(phis); phi != kNone; phi = graph_.first_live(graph_[phi].next)) define(phi);
  }

  void check_function(const Body& body) {
    move_to(kNone);
    for (const Value parameter : body.parameters) define(parameter);
    is_reachable_ = true;
    for (Value value = graph_.first_live(body.head); value != kNone || !open_.empty();)
      value = graph_.first_live(value != kNone ? check_node(value) : end_list());
    require(!is_reachable_, body.function, "runs off its end");
  }

  // These give the node to go on with; kNone at the end of a list.

  Value check_node(Value value) {
    const Node& node = graph_[value];
    require(is_reachable_, value, "follows the end of its path");
    check_operands(value);
    define(value);
    if (node.op == kOpExit) check_exit(value);
    is_reachable_ = node.op != kOpExit && !node.is(Node::kTerminates);
    if (is_spirv(node.op) || node.op == kOpExit) return node.next;

    require(node.has_construct() && node.op != kOpCase, value, "does not belong in a list of code");
    const Construct& construct = graph_.construct(value);
    require(node.op != kOpLoopBody || (!open_.empty() && graph_[open_.back().node].op == kOpLoop), value,
            "is not directly in a loop");
    open_.push_back({.node = value});
    if (node.op == kOpSwitch) {
      is_reachable_ = false;
      return start_case(construct.arms[0]);
    }
    check_path(construct.loop_phis, 0, 2);
    define_phis(construct.loop_phis);
    return construct.arms[0];
  }

  void check_exit(Value exit) {
    require(graph_[exit].has_exit(), exit, "has no target");
    const Value target = graph_.target_of(exit);
    const bool is_of_loop = graph_[target].op == kOpLoop || graph_[target].op == kOpLoopBody;
    auto open = open_.rbegin();
    for (; open != open_.rend() && open->node != target; ++open) {
      const std::uint16_t crossed = graph_[open->node].op;
      require(crossed == kOpIf || crossed == kOpGuard || (is_of_loop && crossed != kOpLoop), exit,
              "crosses a construct that SPIR-V lets no branch cross");
    }
    require(open != open_.rend(), exit, "is outside its target");
    const Construct& left = graph_.construct(target);
    const std::uint32_t path = graph_[exit].exit_index() - left.first_exit;
    require(path < left.exit_count, exit, "is not among its target's exits");
    check_path(left.phis, path, left.exit_count);
    open->after = open->exits++ == 0 ? point_ : common_dominator(open->after, point_);
  }

  Value start_case(Value node) {
    Open& open = open_.back();
    require(is_reachable_ == (node != kNone && graph_.construct(node).is_fallen_into), open.node,
            "is wrong about which case falls into which");
    if (node == kNone) return close();
    const Construct& started = graph_.construct(open.current_case = node);
    if (is_reachable_) check_path(started.phis, 1, 2);
    move_to(open.node);
    check_path(started.phis, 0, 2);
    define_phis(started.phis);
    is_reachable_ = true;
    return started.arms[0];
  }

  Value end_list() {
    Open& open = open_.back();
    const Construct& construct = graph_.construct(open.node);
    switch (graph_[open.node].op) {
      case kOpSwitch:
        return start_case(graph_[open.current_case].next);
      case kOpIf:
        require(is_reachable_, open.node, "has an arm that does not reach its end");
        check_path(construct.phis, open.is_in_second_arm ? 1 : 0, 2);
        move_to(open.after = open.node);
        return std::exchange(open.is_in_second_arm, true) ? close() : construct.arms[1];
      case kOpLoop:
        require(is_reachable_, open.node, "has no back edge");
        check_path(construct.loop_phis, 1, 2);
        return close();
      default:
        require(!is_reachable_, open.node, "has an arm that runs off its end");
        if (graph_[open.node].op == kOpGuard) open.after = open.node;
        return close();
    }
  }

  Value close() {
    const Open open = open_.back();
    open_.pop_back();
    require(open.exits == graph_.construct(open.node).exit_count, open.node, "lists an exit that is not inside it");
    is_reachable_ = open.after != kNone;
    move_to(open.after != kNone ? open.after : open.node);
    define_phis(graph_.construct(open.node).phis);
    return graph_[open.node].next;
  }

  const Graph& graph_;
  Table<Value, Place> places_;
  std::vector<Open> open_;
  Value point_{};
  bool is_reachable_ = true;
};

}  // namespace

std::optional<std::string> find_fault_in_graph(const Graph& graph) {
  try {
    GraphVerifier(graph).run();
    return std::nullopt;
  } catch (const Fault& fault) {
    return "in the optimizer's graph, `" + print_node(graph, fault.node) + "` " + fault.what;
  }
}

}  // namespace whittle::optimizer
