#include "emit/function_writer.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <utility>

namespace whittle::optimizer {
namespace {

constexpr std::uint32_t kLoopPhiWords = 7;
constexpr Id kNoBlockYet(~0U);

}  // namespace

FunctionWriter::FunctionWriter(const Contents& contents, Writer& writer, Section& code)
    : program_(contents.program),
      graph_(contents.graph),
      writer_(writer),
      code_(code),
      labels_(graph_.constructs.size()),
      exit_blocks_(graph_.exits.size()) {
  open_.reserve(16);
}

void FunctionWriter::write(const Body& body) {
  const Value line =
      graph_[body.function].location != kNone ? graph_.operand(graph_[body.function].location, 0) : kNone;
  if (line != kNone) writer_.write(code_, line);
  writer_.write(code_, body.function);
  for (const Value parameter : body.parameters) writer_.write(code_, parameter);
  if (body.head != kNone) {
    start_block(writer_.new_id());
    line_ = line;
    for (const Value variable : body.variables) {
      if (graph_[variable].is(Node::kLive)) writer_.write(code_, variable);
    }
    for (Value value = first_live(body.head); value != kNone || !open_.empty();)
      value = first_live(value != kNone ? write_node(value) : end_list());
  }
  write_instruction(code_, spv::OpFunctionEnd);
}

void FunctionWriter::start_block(Id label) {
  write_instruction(code_, spv::OpLabel, label);
  block_ = label;
  line_ = kNone;
  scope_ = kNone;
}

void FunctionWriter::branch(Id label) {
  leave_loop_header();
  write_instruction(code_, spv::OpBranch, label);
  block_ = kNone;
}

void FunctionWriter::push(const Open& open) {
  nesting_ += graph_[open.node].op != kOpLoopBody ? 1 : 0;
  if (nesting_ > kMaxNesting) throw Overreach{"it would be nested deeper than SPIR-V's limit of 1,023"};
  open_.push_back(open);
}

void FunctionWriter::write_location(Value location) {
  const auto update = [&](Value& current, Value wanted, Word ending) {
    if (wanted == current) return;
    if (wanted != kNone) {
      writer_.renumber(wanted);
      writer_.write(code_, wanted);
    } else if (graph_[current].op == spv::OpLine) {
      write_instruction(code_, spv::OpNoLine);
    } else {
      const Id type = writer_.id_of(graph_.type_of(current));
      const Id result = writer_.new_id();
      write_instruction(code_, spv::OpExtInst, type, result, writer_.id_of(graph_.operand(current, 0)), ending);
    }
    current = wanted;
  };
  update(scope_, graph_.operand(location, 1), NonSemanticShaderDebugInfo100DebugNoScope);
  update(line_, graph_.operand(location, 0), NonSemanticShaderDebugInfo100DebugNoLine);
}

// SPIR-V wants images and samplers loaded, copied and combined in the block that uses them, and the validator checks
// only the last. So each is written anew before its first user in every block. Descriptors never change, which makes
// a later load as good as the first.
inline bool FunctionWriter::is_movable_handle(Value value) const {
  if (!graph_.info_of(value).is_handle) return false;
  if (graph_[value].op != spv::OpLoad) return true;
  const std::optional<Word> storage_class = graph_.storage_class_of(graph_.operand(value, 0));
  const bool is_volatile =
      graph_[value].count > 1 && (graph_.literal_operand(value, 1) & spv::MemoryAccessVolatileMask) != 0;
  return storage_class && !is_local_storage(*storage_class) && !is_volatile;
}

inline void FunctionWriter::write_handles_for(Value user) {
  const auto push_missing = [&](Value value) {
    const std::size_t before = waiting_handles_.size();
    const Operands operands = graph_.operands(value);
    for (std::size_t i = operands.size(); i-- > 0;) {
      if (graph_[value].mask.is_id(i) && handle_blocks_[operands[i]] != kNone && handle_blocks_[operands[i]] != block_)
        waiting_handles_.push_back(operands[i]);
    }
    return waiting_handles_.size() != before;
  };
  for (push_missing(user); !waiting_handles_.empty();) {
    const Value handle = waiting_handles_.back();
    if (push_missing(handle)) continue;
    waiting_handles_.pop_back();
    if (std::exchange(handle_blocks_[handle], block_) == block_) continue;
    // Long chains of copies, used in many blocks, must not grow without limit.
    static_cast<void>(writer_.bound());
    writer_.renumber(handle);
    writer_.write(code_, handle);
  }
}

inline Value FunctionWriter::write_node(Value value) {
  const Node& node = graph_[value];
  const bool terminates = node.is(Node::kTerminates);
  if (terminates || (!is_spirv(node.op) && node.op != kOpGuard && node.op != kOpLoopBody && node.op != kOpIf))
    leave_loop_header();
  if (node.location != kNone) write_location(node.location);
  switch (node.op) {
    case kOpIf:
      return open_if(value);
    case kOpGuard:
      return open_guard(value);
    case kOpBlock:
      return open_block(value);
    case kOpLoopBody:
      open_.back().has_body = true;
      label_of(value) = open_.back().continue_target;
      push({.node = value});
      return graph_.construct(value).arms[0];
    case kOpSwitch:
      return open_switch(value);
    case kOpLoop:
      return open_loop(value);
    case kOpExit:
      block_of(value) = block_;
      branch(label_of(graph_.target_of(value)));
      return kNone;
    case spv::OpLoad:
    case spv::OpCopyObject:
    case spv::OpSampledImage:
    case spv::OpImage:
      if (is_movable_handle(value)) {
        handle_blocks_.resize(graph_.size());
        handle_blocks_[value] = kNoBlockYet;
        return node.next;
      }
      [[fallthrough]];
    default:
      if (!handle_blocks_.empty()) write_handles_for(value);
      writer_.write(code_, value);
      if (terminates) block_ = kNone;
      return node.next;
  }
}

void FunctionWriter::write_phis(Value list, std::span<const Id> from) {
  for (Value phi = first_live(list); phi != kNone; phi = first_live(graph_[phi].next)) {
    Word* words = code_.extend(3 + 2 * from.size());
    *words++ = first_word(spv::OpPhi, 3 + 2 * from.size());
    *words++ = writer_.id_of(graph_.type_of(phi)).number();
    *words++ = writer_.define(phi).number();
    for (std::size_t i = 0; i < from.size(); ++i) {
      *words++ = writer_.id_of(graph_.operand(phi, i)).number();
      *words++ = from[i].number();
    }
  }
}

void FunctionWriter::write_selection_merge(Value node, Id merge) {
  const Offset source = graph_[node].op != kOpBlock ? graph_.construct(node).merge : kNone;
  write_instruction(code_, spv::OpSelectionMerge, merge, source != kNone ? program_.at(source)[2] : 0);
}

void FunctionWriter::write_conditional(Value node, Id first_arm, Id second_arm) {
  if (graph_.construct(node).negated) std::swap(first_arm, second_arm);
  write_instruction(code_, spv::OpBranchConditional, writer_.id_of(graph_.operand(node, 0)), first_arm, second_arm);
  block_ = kNone;
}

// For an if with two empty arms.
bool FunctionWriter::write_selects(Value node) {
  const Construct& construct = graph_.construct(node);
  for (Value phi = first_live(construct.phis); phi != kNone; phi = first_live(graph_[phi].next)) {
    const TypeInfo& type = graph_.info_of(phi);
    if (type.scalar_kind == TypeKind::kOther || (type.kind == TypeKind::kVector && program_.version() < kVersion14))
      return false;
  }
  const std::size_t on_true = construct.negated ? 1 : 0;
  for (Value phi = first_live(construct.phis); phi != kNone; phi = first_live(graph_[phi].next)) {
    // A list, unlike arguments, is evaluated in order, and ids are numbered as they are first asked for.
    const std::array ids{writer_.id_of(graph_.type_of(phi)), writer_.define(phi),
                         writer_.id_of(graph_.operand(node, 0)), writer_.id_of(graph_.operand(phi, on_true)),
                         writer_.id_of(graph_.operand(phi, 1 - on_true))};
    write_instruction(code_, spv::OpSelect, ids[0], ids[1], ids[2], ids[3], ids[4]);
  }
  return true;
}

Value FunctionWriter::open_if(Value node) {
  const Construct& construct = graph_.construct(node);
  const Value first = first_live(construct.arms[0]);
  const Value second = first_live(construct.arms[1]);
  if (first == kNone && second == kNone && write_selects(node)) return graph_[node].next;
  leave_loop_header();
  // An empty arm needs no block, as long as the phis can tell the two apart.
  const bool skips_first = first == kNone && second != kNone;
  const Id first_label = skips_first ? kNone : writer_.new_id();
  const Id second_label = second != kNone ? writer_.new_id() : kNone;
  const Id merge = label_of(node) = writer_.new_id();
  push({.node = node, .header = block_, .second_arm = second, .second_label = second_label});
  write_selection_merge(node, merge);
  write_conditional(node, skips_first ? merge : first_label, second != kNone ? second_label : merge);
  if (!skips_first) start_block(first_label);
  return first;
}

Value FunctionWriter::end_if_arm() {
  Open& open = open_.back();
  const Id merge = label_of(open.node);
  const Id from = block_ != kNone ? block_ : open.header;
  if (block_ != kNone) branch(merge);
  if (open.second_arm != kNone) {
    open.first_arm_end = from;
    start_block(open.second_label);
    return std::exchange(open.second_arm, kNone);
  }
  const Value node = open.node;
  start_block(merge);
  write_phis(graph_.construct(node).phis,
             open.first_arm_end != kNone ? std::array{open.first_arm_end, from} : std::array{from, open.header});
  open_.pop_back();
  --nesting_;
  return graph_[node].next;
}

// The guard is the last thing in its loop, and only leaves it.
void FunctionWriter::write_latch(Value guard, Value exit) {
  Open& loop = open_.back();
  if (!loop.has_body) {
    branch(loop.continue_target);
    start_block(loop.continue_target);
  }
  block_of(exit) = loop.back_edge = block_;
  write_conditional(guard, label_of(loop.node), loop.header);
}

Value FunctionWriter::open_guard(Value node) {
  const Value arm = first_live(graph_.construct(node).arms[0]);
  const Value target = graph_[arm].op == kOpExit ? graph_.target_of(arm) : kNone;
  if (target != kNone && target == open_.back().node && graph_[target].op == kOpLoop &&
      first_live(graph_[node].next) == kNone) {
    write_latch(node, arm);
    return kNone;
  }
  // A loop's own test needs no merge instruction, and can end the loop's header.
  const auto is_of_loop = [&](Value construct) {
    return graph_[construct].op == kOpLoop || graph_[construct].op == kOpLoopBody;
  };
  const bool is_loop_test = target != kNone && is_of_loop(target) && is_of_loop(open_.back().node);
  if (!is_loop_test) leave_loop_header();
  const Id first_label = target != kNone ? label_of(target) : writer_.new_id();
  const Id merge = label_of(node) = writer_.new_id();
  if (target != kNone) block_of(arm) = block_;
  if (!is_loop_test) write_selection_merge(node, merge);
  if (unmerged_loop_ != 0) write_loop_merge();
  write_conditional(node, first_label, merge);
  start_block(target != kNone ? merge : first_label);
  if (target != kNone) return graph_[node].next;
  push({.node = node});
  return arm;
}

Value FunctionWriter::open_block(Value node) {
  const Id start = writer_.new_id();
  write_selection_merge(node, label_of(node) = writer_.new_id());
  write_instruction(code_, spv::OpSwitch, writer_.id_of(graph_.operand(node, 0)), start);
  start_block(start);
  push({.node = node});
  return graph_.construct(node).arms[0];
}

Value FunctionWriter::open_loop(Value node) {
  const Id entry = block_;
  const Id header = writer_.new_id();
  branch(header);
  start_block(header);
  const std::uint32_t phis = code_.size();
  write_phis(graph_.construct(node).loop_phis, std::array<Id, 2>{entry, kNone});
  push({.node = node, .header = header, .continue_target = writer_.new_id(), .phis = {phis, code_.size() - phis}});
  label_of(node) = writer_.new_id();
  unmerged_loop_ = open_.size();
  return graph_.construct(node).arms[0];
}

void FunctionWriter::write_loop_merge() {
  const Open& loop = open_[std::exchange(unmerged_loop_, 0) - 1];
  // A loop that Whittle made up stands for code that was too long.
  static constexpr std::array<Word, 1> kRolled{spv::LoopControlDontUnrollMask};
  const Offset source = graph_.construct(loop.node).merge;
  const Words control = source != kNone ? program_.at(source).words().subspan(3) : kRolled;
  write_words(code_, std::array{first_word(spv::OpLoopMerge, 3 + control.size()), label_of(loop.node).number(),
                                loop.continue_target.number()});
  write_words(code_, control);
}

// A loop's header takes instructions up to the first that needs a merge instruction or a terminator of its own.
void FunctionWriter::leave_loop_header() {
  if (unmerged_loop_ == 0) return;
  write_loop_merge();
  const Id body = writer_.new_id();
  write_instruction(code_, spv::OpBranch, body);
  start_block(body);
}

Value FunctionWriter::open_switch(Value node) {
  const Construct& construct = graph_.construct(node);
  const Id merge = label_of(node) = writer_.new_id();
  // Cases that only break go straight to the merge block; with phis there, just one can.
  const bool has_phis = first_live(construct.phis) != kNone;
  bool is_merge_taken = false;
  Id default_label = kNone;
  for (Value each = construct.arms[0]; each != kNone; each = graph_[each].next) {
    const Construct& current = graph_.construct(each);
    const Value first = first_live(current.arms[0]);
    const bool only_breaks = graph_[first].op == kOpExit && graph_.target_of(first) == node && !current.is_fallen_into;
    const bool is_direct = only_breaks && !(has_phis && std::exchange(is_merge_taken, true));
    label_of(each) = is_direct ? merge : writer_.new_id();
    if (is_direct) block_of(first) = block_;
    if (current.is_default) default_label = label_of(each);
  }
  write_selection_merge(node, merge);
  const std::uint32_t start = code_.size();
  write_words(code_, std::array<Word, 3>{0, writer_.id_of(graph_.operand(node, 0)).number(), default_label.number()});
  const std::size_t width = graph_.info_of(graph_.operand(node, 0)).bits > 32 ? 2 : 1;
  for (Value each = construct.arms[0]; each != kNone; each = graph_[each].next) {
    const Operands literals = graph_.operands(each);
    for (std::size_t i = 0; label_of(each) != default_label && i + width <= literals.size(); i += width) {
      for (const Operand word : literals.subspan(i, width)) code_.push(word.literal());
      code_.push(label_of(each).number());
    }
  }
  finish_instruction(code_, start, spv::OpSwitch);
  push({.node = node, .header = std::exchange(block_, kNone)});
  return start_case(construct.arms[0], kNone);
}

Value FunctionWriter::start_case(Value node, Id fallen_from) {
  Open& open = open_.back();
  while (node != kNone && label_of(node) == label_of(open.node)) node = graph_[node].next;
  if (node == kNone) return close_at_merge();
  open.current_case = node;
  start_block(label_of(node));
  write_phis(graph_.construct(node).phis, std::array{open.header, fallen_from});
  return graph_.construct(node).arms[0];
}

Value FunctionWriter::close_at_merge() {
  const Value node = open_.back().node;
  const Construct& construct = graph_.construct(node);
  open_.pop_back();
  nesting_ -= graph_[node].op != kOpLoopBody ? 1 : 0;
  start_block(label_of(node));
  write_phis(construct.phis, exit_blocks_.between(construct.first_exit, construct.first_exit + construct.exit_count));
  if (construct.exit_count == 0 && graph_[node].op != kOpGuard) {
    write_instruction(code_, spv::OpUnreachable);
    block_ = kNone;
  }
  return graph_[node].next;
}

Value FunctionWriter::end_list() {
  Open& open = open_.back();
  switch (graph_[open.node].op) {
    case kOpIf:
      return end_if_arm();
    case kOpSwitch: {
      const Value next = graph_[open.current_case].next;
      const Id from = block_;
      if (from != kNone) branch(label_of(next));
      return start_case(next, from);
    }
    case kOpLoop:
      if (block_ != kNone) {
        if (!open.has_body) {
          branch(open.continue_target);
          start_block(open.continue_target);
        }
        open.back_edge = block_;
        branch(open.header);
      }
      // The last word of each phi was left for the back edge's block.
      for (std::uint32_t end = kLoopPhiWords; end <= open.phis.count; end += kLoopPhiWords)
        code_[open.phis.first + end - 1] = open.back_edge.number();
      return close_at_merge();
    default:
      return close_at_merge();
  }
}

}  // namespace whittle::optimizer
