// Writes the live part of a function's tree as blocks. Labels, merge instructions and branches are made only here.
#pragma once

#include "emit/writer.h"

namespace whittle {

class FunctionWriter {
 public:
  FunctionWriter(const Context& context, Writer& writer, Section& code);

  void write(const Body& body);

 private:
  // A construct that is being written.
  struct Open {
    Value node = 0;
    Id header = 0;
    Value next_arm = 0;      // of an if, its second arm until that starts; of a switch, the case being written
    Id next_label = 0;       // of an if, its second arm's label; of a loop, its continue target
    Id first_arm_end = 0;    // of an if: the block that its first arm leaves from
    std::uint32_t phis = 0;  // of a loop: where its phis are in the code
    std::uint32_t phi_count = 0;
    bool has_body = false;
  };

  [[nodiscard]] Value first_live(Value value) const {
    while (value != 0 &&
           (!graph_[value].is(Node::kLive) || graph_[value].op == kOpNothing || graph_[value].op == kOpSameAs)) {
      value = graph_[value].next;
    }
    return value;
  }
  Id& label_of(Value construct) { return labels_[graph_[construct].link]; }
  [[nodiscard]] Value target_of(Value exit) const { return graph_.exits[graph_[exit].link].target; }

  // Each of these gives the node to go on with; 0 at the end of a list.
  Value write_node(Value value);
  Value open_if(Value node);
  Value open_guard(Value node);
  Value open_block(Value node);
  Value open_loop(Value node);
  Value open_switch(Value node);
  Value start_case(Value node, Id fallen_from);
  Value end_list();
  Value end_if_arm();
  Value close_at_merge();

  [[nodiscard]] bool is_movable_handle(Value value) const;
  void write_handles_for(Value user);
  bool write_selects(Value node);
  void write_latch(Value guard, Value exit);
  void write_phis(Value list, std::span<const Id> from);
  void write_conditional(Value node, Id first_arm, Id second_arm);
  void write_selection_merge(Value node, Id merge);
  void write_loop_merge();
  void leave_loop_header();
  void write_location(Value location);
  void start_block(Id label);
  void branch(Id label);
  void push(const Open& open);

  const Program& program_;
  const Graph& graph_;
  Writer& writer_;
  Section& code_;
  std::vector<Open> open_;
  std::vector<Id> labels_;       // by construct: where its exits go, or where a case starts
  std::vector<Id> exit_blocks_;  // by exit: the block that it leaves from
  // By value: the block that a handle was last written in, and 0 for any other node. Empty until there is a handle.
  std::vector<Id> handle_blocks_;
  std::vector<Value> waiting_handles_;
  Id block_ = 0;                   // 0 between a terminator and the next label
  std::size_t unmerged_loop_ = 0;  // one past its place in `open_`, while its header is the current block
  std::uint32_t nesting_ = 0;
  Value line_ = 0;
  Value scope_ = 0;
};

}  // namespace whittle
