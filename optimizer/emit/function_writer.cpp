#include "emit/function_writer.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <utility>

namespace whittle {
namespace {

constexpr std::uint32_t kLoopPhiWords = 7;
constexpr Id kNoBlockYet = ~Id{0};

}  // namespace

FunctionWriter::FunctionWriter(const Context& context, Writer& writer, Section& code)
    : program_(context.program),
      graph_(context.graph),
      writer_(writer),
      code_(code),
      labels_(graph_.constructs.size()),
      exit_blocks_(graph_.exits.size()) {
  open_.reserve(16);
}

void FunctionWriter::write(const Body& body) {
  const Value line = graph_[body.function].location != 0 ? graph_.operand(graph_[body.function].location, 0) : 0;
  if (line != 0) writer_.write(code_, line);
  writer_.write(code_, body.function);
  for (const Value parameter : body.parameters) writer_.write(code_, parameter);
  if (body.head != 0) {
    start_block(writer_.new_id());
    line_ = line;
    for (const Value variable : body.variables) {
      if (graph_[variable].is(Node::kLive)) writer_.write(code_, variable);
    }
    for (Value value = first_live(body.head); value != 0 || !open_.empty();)
      value = first_live(value != 0 ? write_node(value) : end_list());
  }
  write_instruction(code_, spv::OpFunctionEnd, {});
}

void FunctionWriter::start_block(Id label) {
  write_instruction(code_, spv::OpLabel, {label});
  block_ = label;
  line_ = 0;
  scope_ = 0;
}

void FunctionWriter::branch(Id label) {
  leave_loop_header();
  write_instruction(code_, spv::OpBranch, {label});
  block_ = 0;
}

void FunctionWriter::push(const Open& open) {
  nesting_ += graph_[open.node].op != kOpLoopBody ? 1 : 0;
  if (nesting_ > kMaxNesting) throw Overreach{"it would be nested deeper than SPIR-V's limit of 1,023"};
  open_.push_back(open);
}

void FunctionWriter::write_location(Value location) {
  const auto update = [&](Value& current, Value wanted, Word ending) {
    if (wanted == current) return;
    if (wanted != 0) {
      writer_.renumber(wanted);
      writer_.write(code_, wanted);
    } else if (graph_[current].op == spv::OpLine) {
      write_instruction(code_, spv::OpNoLine, {});
    } else {
      write_instruction(code_, spv::OpExtInst,
                        {writer_.id_of(graph_.type_of(current)), writer_.new_id(),
                         writer_.id_of(graph_.operand(current, 0)), ending});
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
  const Value pointer_type = graph_.type_of(graph_.operand(value, 0));
  const bool is_volatile = graph_[value].count > 1 && (graph_.operand(value, 1) & spv::MemoryAccessVolatileMask) != 0;
  return graph_.info(pointer_type).kind == TypeKind::kPointer && !is_volatile &&
         graph_.operand(pointer_type, 0) != spv::StorageClassFunction &&
         graph_.operand(pointer_type, 0) != spv::StorageClassPrivate;
}

inline void FunctionWriter::write_handles_for(Value user) {
  const auto push_missing = [&](Value value) {
    const std::size_t before = waiting_handles_.size();
    const Words operands = graph_.operands(value);
    for (std::size_t i = operands.size(); i-- > 0;) {
      if (is_id(graph_[value].mask, i) && handle_blocks_[operands[i]] != 0 && handle_blocks_[operands[i]] != block_)
        waiting_handles_.push_back(operands[i]);
    }
    return waiting_handles_.size() != before;
  };
  for (push_missing(user); !waiting_handles_.empty();) {
    const Value handle = waiting_handles_.back();
    if (push_missing(handle)) continue;
    waiting_handles_.pop_back();
    if (std::exchange(handle_blocks_[handle], block_) == block_) continue;
    if (writer_.bound() > kMaxIdBound) throw Overreach{"it would need more ids than SPIR-V's limit"};
    writer_.renumber(handle);
    writer_.write(code_, handle);
  }
}

inline Value FunctionWriter::write_node(Value value) {
  const Node& node = graph_[value];
  const bool terminates = node.is(Node::kTerminates);
  if (terminates || (node.op >= kOpNothing && node.op != kOpGuard && node.op != kOpLoopBody && node.op != kOpIf))
    leave_loop_header();
  if (node.location != 0) write_location(node.location);
  switch (node.op) {
    case kOpIf:
      return open_if(value);
    case kOpGuard:
      return open_guard(value);
    case kOpBlock:
      return open_block(value);
    case kOpLoopBody:
      open_.back().has_body = true;
      label_of(value) = open_.back().next_label;
      push({.node = value});
      return graph_.construct(value).arms[0];
    case kOpSwitch:
      return open_switch(value);
    case kOpLoop:
      return open_loop(value);
    case kOpExit:
      exit_blocks_[node.link] = block_;
      branch(label_of(target_of(value)));
      return 0;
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
      if (terminates) block_ = 0;
      return node.next;
  }
}

void FunctionWriter::write_phis(Value list, std::span<const Id> from) {
  for (Value phi = first_live(list); phi != 0; phi = first_live(graph_[phi].next)) {
    Word* words = code_.extend(3 + 2 * from.size());
    *words++ = first_word(spv::OpPhi, 3 + 2 * from.size());
    *words++ = writer_.id_of(graph_.type_of(phi));
    *words++ = writer_.define(phi);
    for (std::size_t i = 0; i < from.size(); ++i) {
      *words++ = writer_.id_of(graph_.operand(phi, i));
      *words++ = from[i];
    }
  }
}

void FunctionWriter::write_selection_merge(Value node, Id merge) {
  const Offset source = graph_[node].op != kOpBlock ? graph_.construct(node).merge : 0;
  write_instruction(code_, spv::OpSelectionMerge, {merge, source != 0 ? program_.at(source)[2] : 0});
}

void FunctionWriter::write_conditional(Value node, Id first_arm, Id second_arm) {
  if (graph_.construct(node).negated) std::swap(first_arm, second_arm);
  write_instruction(code_, spv::OpBranchConditional, {writer_.id_of(graph_.operand(node, 0)), first_arm, second_arm});
  block_ = 0;
}

// For an if with two empty arms.
bool FunctionWriter::write_selects(Value node) {
  const Construct& construct = graph_.construct(node);
  for (Value phi = first_live(construct.phis); phi != 0; phi = first_live(graph_[phi].next)) {
    const TypeInfo& type = graph_.info_of(phi);
    if (type.scalar_kind == TypeKind::kOther || (type.kind == TypeKind::kVector && program_.version() < kVersion14))
      return false;
  }
  const std::size_t on_true = construct.negated ? 1 : 0;
  for (Value phi = first_live(construct.phis); phi != 0; phi = first_live(graph_[phi].next)) {
    write_instruction(code_, spv::OpSelect,
                      {writer_.id_of(graph_.type_of(phi)), writer_.define(phi), writer_.id_of(graph_.operand(node, 0)),
                       writer_.id_of(graph_.operand(phi, on_true)), writer_.id_of(graph_.operand(phi, 1 - on_true))});
  }
  return true;
}

Value FunctionWriter::open_if(Value node) {
  const Construct& construct = graph_.construct(node);
  const Value first = first_live(construct.arms[0]);
  const Value second = first_live(construct.arms[1]);
  if (first == 0 && second == 0 && write_selects(node)) return graph_[node].next;
  leave_loop_header();
  // An empty arm needs no block, as long as the phis can tell the two apart.
  const bool skips_first = first == 0 && second != 0;
  const Id first_label = skips_first ? 0 : writer_.new_id();
  const Id second_label = second != 0 ? writer_.new_id() : 0;
  const Id merge = label_of(node) = writer_.new_id();
  push({.node = node, .header = block_, .next_arm = second, .next_label = second_label});
  write_selection_merge(node, merge);
  write_conditional(node, skips_first ? merge : first_label, second != 0 ? second_label : merge);
  if (!skips_first) start_block(first_label);
  return first;
}

Value FunctionWriter::end_if_arm() {
  Open& open = open_.back();
  const Id merge = label_of(open.node);
  const Id from = block_ != 0 ? block_ : open.header;
  if (block_ != 0) branch(merge);
  if (open.next_arm != 0) {
    open.first_arm_end = from;
    start_block(open.next_label);
    return std::exchange(open.next_arm, 0);
  }
  const Value node = open.node;
  start_block(merge);
  write_phis(graph_.construct(node).phis,
             open.first_arm_end != 0 ? std::array{open.first_arm_end, from} : std::array{from, open.header});
  open_.pop_back();
  --nesting_;
  return graph_[node].next;
}

// The guard is the last thing in its loop, and only leaves it.
void FunctionWriter::write_latch(Value guard, Value exit) {
  Open& loop = open_.back();
  if (!loop.has_body) {
    branch(loop.next_label);
    start_block(loop.next_label);
  }
  exit_blocks_[graph_[exit].link] = loop.first_arm_end = block_;
  write_conditional(guard, label_of(loop.node), loop.header);
}

Value FunctionWriter::open_guard(Value node) {
  const Value arm = first_live(graph_.construct(node).arms[0]);
  const Value target = graph_[arm].op == kOpExit ? target_of(arm) : 0;
  if (target != 0 && target == open_.back().node && graph_[target].op == kOpLoop &&
      first_live(graph_[node].next) == 0) {
    write_latch(node, arm);
    return 0;
  }
  // A loop's own test needs no merge instruction, and can end the loop's header.
  const auto is_of_loop = [&](Value construct) {
    return graph_[construct].op == kOpLoop || graph_[construct].op == kOpLoopBody;
  };
  const bool is_loop_test = target != 0 && is_of_loop(target) && is_of_loop(open_.back().node);
  if (!is_loop_test) leave_loop_header();
  const Id first_label = target != 0 ? label_of(target) : writer_.new_id();
  const Id merge = label_of(node) = writer_.new_id();
  if (target != 0) exit_blocks_[graph_[arm].link] = block_;
  if (!is_loop_test) write_selection_merge(node, merge);
  if (unmerged_loop_ != 0) write_loop_merge();
  write_conditional(node, first_label, merge);
  start_block(target != 0 ? merge : first_label);
  if (target != 0) return graph_[node].next;
  push({.node = node});
  return arm;
}

Value FunctionWriter::open_block(Value node) {
  const Id start = writer_.new_id();
  write_selection_merge(node, label_of(node) = writer_.new_id());
  write_instruction(code_, spv::OpSwitch, {writer_.id_of(graph_.operand(node, 0)), start});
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
  write_phis(graph_.construct(node).loop_phis, std::array<Id, 2>{entry, 0});
  push({.node = node,
        .header = header,
        .next_label = writer_.new_id(),
        .phis = phis,
        .phi_count = (code_.size() - phis) / kLoopPhiWords});
  label_of(node) = writer_.new_id();
  unmerged_loop_ = open_.size();
  return graph_.construct(node).arms[0];
}

void FunctionWriter::write_loop_merge() {
  const Open& loop = open_[std::exchange(unmerged_loop_, 0) - 1];
  const Words control = program_.at(graph_.construct(loop.node).merge).words().subspan(3);
  write_words(code_,
              std::array{first_word(spv::OpLoopMerge, 3 + control.size()), label_of(loop.node), loop.next_label});
  write_words(code_, control);
}

// A loop's header takes instructions up to the first that needs a merge instruction or a terminator of its own.
void FunctionWriter::leave_loop_header() {
  if (unmerged_loop_ == 0) return;
  write_loop_merge();
  const Id body = writer_.new_id();
  write_instruction(code_, spv::OpBranch, {body});
  start_block(body);
}

Value FunctionWriter::open_switch(Value node) {
  const Construct& construct = graph_.construct(node);
  const Id merge = label_of(node) = writer_.new_id();
  // Cases that only break go straight to the merge block; with phis there, just one can.
  const bool has_phis = first_live(construct.phis) != 0;
  bool is_merge_taken = false;
  Id default_label = 0;
  for (Value each = construct.arms[0]; each != 0; each = graph_[each].next) {
    const Construct& current = graph_.construct(each);
    const Value first = first_live(current.arms[0]);
    const bool only_breaks = graph_[first].op == kOpExit && target_of(first) == node && !current.is_fallen_into;
    const bool is_direct = only_breaks && !(has_phis && std::exchange(is_merge_taken, true));
    label_of(each) = is_direct ? merge : writer_.new_id();
    if (is_direct) exit_blocks_[graph_[first].link] = block_;
    if (current.is_default) default_label = label_of(each);
  }
  write_selection_merge(node, merge);
  const std::uint32_t start = code_.size();
  write_words(code_, std::array<Word, 3>{0, writer_.id_of(graph_.operand(node, 0)), default_label});
  const std::size_t width = graph_.info_of(graph_.operand(node, 0)).bits > 32 ? 2 : 1;
  for (Value each = construct.arms[0]; each != 0; each = graph_[each].next) {
    const Words literals = graph_.operands(each);
    for (std::size_t i = 0; label_of(each) != default_label && i + width <= literals.size(); i += width) {
      write_words(code_, literals.subspan(i, width));
      code_.push(label_of(each));
    }
  }
  finish_instruction(code_, start, spv::OpSwitch);
  push({.node = node, .header = std::exchange(block_, 0)});
  return start_case(construct.arms[0], 0);
}

Value FunctionWriter::start_case(Value node, Id fallen_from) {
  Open& open = open_.back();
  while (node != 0 && label_of(node) == label_of(open.node)) node = graph_[node].next;
  if (node == 0) return close_at_merge();
  open.next_arm = node;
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
  write_phis(construct.phis, std::span(exit_blocks_).subspan(construct.first_exit, construct.exit_count));
  if (construct.exit_count == 0 && graph_[node].op != kOpGuard) {
    write_instruction(code_, spv::OpUnreachable, {});
    block_ = 0;
  }
  return graph_[node].next;
}

Value FunctionWriter::end_list() {
  Open& open = open_.back();
  switch (graph_[open.node].op) {
    case kOpIf:
      return end_if_arm();
    case kOpSwitch: {
      const Value next = graph_[open.next_arm].next;
      const Id from = block_;
      if (from != 0) branch(label_of(next));
      return start_case(next, from);
    }
    case kOpLoop:
      if (block_ != 0) {
        if (!open.has_body) {
          branch(open.next_label);
          start_block(open.next_label);
        }
        open.first_arm_end = block_;
        branch(open.header);
      }
      for (std::uint32_t i = 1; i <= open.phi_count; ++i) code_[open.phis + i * kLoopPhiWords - 1] = open.first_arm_end;
      return close_at_merge();
    default:
      return close_at_merge();
  }
}

}  // namespace whittle
