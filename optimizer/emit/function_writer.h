// Writes the live part of a function's tree as blocks. Labels, merge instructions and branches are made only here.
#pragma once

#include "emit/writer.h"

namespace whittle::optimizer {

class FunctionWriter {
 public:
  FunctionWriter(const Contents& contents, Writer& writer, Section& code);

  void write(const Body& body);

 private:
  // A construct that is being written.
  struct Open {
    Value node = kNone;
    Id header = kNone;
    // Of an if.
    Value second_arm = kNone;  // until it starts
    Id second_label = kNone;
    Id first_arm_end = kNone;  // the block that the first arm leaves from
    // Of a switch.
    Value current_case = kNone;
    // Of a loop.
    Id continue_target = kNone;
    Id back_edge = kNone;
    Slice phis;  // their words in the code
    bool has_body = false;
  };

  [[nodiscard]] Value first_live(Value value) const { return graph_.first_live(value); }
  Id& label_of(Value construct) { return labels_[graph_[construct].construct_index()]; }
  Id& block_of(Value exit) { return exit_blocks_[graph_[exit].exit_index()]; }

  // Each of these gives the node to go on with; kNone at the end of a list.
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
  Table<ConstructIndex, Id> labels_;  // where its exits go, or where a case starts
  Table<ExitIndex, Id> exit_blocks_;  // the block that it leaves from
  // The block that a handle was last written in, and kNone for any other node. Empty until there is a handle.
  Table<Value, Id> handle_blocks_;
  std::vector<Value> waiting_handles_;
  Id block_ = kNone;               // kNone between a terminator and the next label
  std::size_t unmerged_loop_ = 0;  // one past its place in `open_`, while its header is the current block
  std::uint32_t nesting_ = 0;
  Value line_ = kNone;
  Value scope_ = kNone;
};

}  // namespace whittle::optimizer
