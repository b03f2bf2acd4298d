// The part of Walker that follows ifs, switches, exits and calls.
#include "specialize/walker.h"

namespace whittle::optimizer {

void Walker::open_block(RegionIndex index, Frame::Kind kind) {
  scopes_.at(index) = flow_.open_block();
  frames_.push_back({.kind = kind, .region = index});
}

void Walker::walk_if(const Step& step) {
  const Region& arms = region(step.region());
  context_.gain.note_branch();
  if (arms.wrapper != kNone) open_block(arms.wrapper);
  const Value condition = value(program_.at(step.offset).id(1));
  if (!folds_branches_ || !graph_[condition].is(Node::kConstant)) {
    flow_.open_if(condition, arms.merge);
    frames_.push_back({.kind = Frame::kIf, .region = step.region()});
    ++unknown_depth_;
    return;
  }
  ++known_branches_;
  if (graph_[condition].op != spv::OpConstantTrue) next_ = arms.second_arm;
  if (arms.tested_loop != kNone && !loops_.empty() && loops_.back().unknown_depth == unknown_depth_)
    loops_.back().test_was_known = true;
}

void Walker::finish_if() {
  Frame& frame = frames_.back();
  if (frame.arms_begun++ == 0) {
    next_ = region(frame.region).second_arm;
    if (flow_.start_second_arm()) return;
  } else {
    next_ = region(frame.region).end;
    flow_.close_if();
  }
  frames_.pop_back();
  --unknown_depth_;
}

CaseIndex Walker::choose_case(const Region& switch_region, Value selector) const {
  const unsigned bits = graph_.info_of(selector).bits;
  const std::size_t width = bits > 32 ? 2 : 1;
  for (const CaseIndex index : slice_of(program_.case_order, switch_region.cases)) {
    const Words literals = slice_of(program_.literals, program_.cases[index].literals);
    context_.spend(1 + literals.size() / 8);
    for (std::size_t i = 0; i + width <= literals.size(); i += width) {
      if ((number_of(literals.subspan(i, width)) & low_bits(bits)) == bits_of(graph_, selector)) return index;
    }
  }
  return switch_region.default_case;
}

void Walker::start_case(CaseIndex index) {
  const Case& started = program_.cases[index];
  context_.gain.note_branch();
  next_ = started.begin;
  if (started.wrapper != kNone) open_block(started.wrapper);
}

void Walker::walk_switch(const Step& step) {
  const Region& whole = region(step.region());
  const Value selector = value(program_.at(step.offset).id(1));
  if (whole.cases.count == 1 || (folds_branches_ && graph_[selector].op == spv::OpConstant)) {
    const CaseIndex chosen = whole.cases.count == 1 ? whole.default_case : choose_case(whole, selector);
    known_branches_ += whole.cases.count > 1 ? 1 : 0;
    open_block(step.region(), Frame::kChosenCase);
    frames_.back().chosen_case = chosen;
    start_case(chosen);
    return;
  }
  scopes_.at(step.region()) = flow_.open_switch(selector, whole.merge);
  frames_.push_back({.kind = Frame::kSwitch, .region = step.region()});
  ++unknown_depth_;
}

// A switch opens unreachable, so this starts its first case too.
void Walker::finish_case() {
  Frame& frame = frames_.back();
  const Region& whole = region(frame.region);
  if (frame.arms_begun == whole.cases.count) {
    next_ = whole.end;
    frames_.pop_back();
    --unknown_depth_;
    flow_.close_switch();
    return;
  }
  const CaseIndex index = slice_of(program_.case_order, whole.cases)[frame.arms_begun++];
  flow_.open_case(slice_of(program_.literals, program_.cases[index].literals), index == whole.default_case);
  start_case(index);
}

void Walker::walk_exit(RegionIndex target) {
  Frame& frame = frames_.back();
  if (frame.region != target ||
      (frame.kind != Frame::kBlock && frame.kind != Frame::kLoopBody && frame.kind != Frame::kChosenCase)) {
    flow_.exit(scopes_[target]);
    return;
  }
  // Leaving the innermost block is the same as reaching its end.
  frame.chosen_case = kNone;
  finish_arm();
}

void Walker::walk_call(const Step& step) {
  const Function& callee = program_.functions[step.callee()];
  const Words arguments = program_.at(step.offset).operands().subspan(1);
  context_.spend(arguments.size());
  const bool is_tiny = Inlining::is_tiny(callee);
  const bool has_known_argument = !is_tiny && std::ranges::any_of(arguments, [&](Word argument) {
    return memory_.holds_constant(value(Id(argument)));
  });
  if (!inlining_.expands(step.callee(), has_known_argument, unknown_depth_ + loops_.size())) {
    context_.gain.note_call_that_stays(callee);
    walk_effect(step);
    return;
  }
  context_.gain.note_inlined_call();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Id parameter = callee.parameters[i];
    const Value argument = value(Id(arguments[i]));
    const Traits traits = program_.definitions[parameter].traits;
    context_.bindings.at(parameter) = binds_its_replacement(traits) ? builder_.stand_in(argument, traits) : argument;
  }
  calls_.push_back({.function = step.callee(),
                    .step = next_ - 1,
                    .scope = flow_.open_block(owner_of(step.callee())),
                    .ticket = is_tiny ? 0 : inlining_.start(step.callee(), has_known_argument),
                    .path = mix(calls_.back().path, next_.number())});
  frames_.push_back({.kind = Frame::kCall});
  if (debug_) debug_->enter_call();
  next_ = callee.begin;
}

void Walker::walk_return(const Step& step) {
  const InstructionView source = program_.at(step.offset);
  const Value result = source.opcode() == spv::OpReturnValue ? value(source.id(1)) : kNone;
  if (calls_.size() == 1) {
    const Operand returned = result;
    flow_.terminate({.op = source.opcode(), .operands = Operands(&returned, result != kNone ? 1 : 0)});
    return;
  }
  if (result != kNone) write_slot(result_slot(calls_.back().function), result);
  if (frames_.back().kind == Frame::kCall) {
    finish_call();
  } else {
    flow_.exit(calls_.back().scope);
  }
}

void Walker::finish_call() {
  const Call call = calls_.back();
  flow_.close_block();
  calls_.pop_back();
  frames_.pop_back();
  memory_.end_call(owner_of(call.function));
  if (!Inlining::is_tiny(program_.functions[call.function])) inlining_.finish(call.ticket);
  if (debug_) debug_->leave_call();
  next_ = call.step + 1;
  const SlotIndex slot = result_slots_[call.function];
  if (slot == kNone || !flow_.reachable()) return;
  const Value result = read_slot(slot);
  slots_.set(slot, kNone);
  bind_specially(program_.steps[call.step], result);
}

// The innermost frame's current arm has been walked to its end, or as far as it is reachable.
void Walker::finish_arm() {
  Frame& frame = frames_.back();
  switch (frame.kind) {
    case Frame::kFunction:
      frames_.pop_back();
      return;
    case Frame::kCall:
      return finish_call();
    case Frame::kIf:
      return finish_if();
    case Frame::kSwitch:
      return finish_case();
    case Frame::kLoop:
      return finish_iteration();
    case Frame::kChosenCase:
      if (flow_.reachable() && program_.cases[frame.chosen_case].falls_into != kNone) {
        frame.chosen_case = program_.cases[frame.chosen_case].falls_into;
        return start_case(frame.chosen_case);
      }
      break;
    case Frame::kBlock:
    case Frame::kLoopBody:
      break;
  }
  const bool became_body = flow_.close_block();
  if (frame.kind == Frame::kLoopBody) {
    loops_.back().has_body = became_body;
    loops_.back().dead_ends_after_body = flow_.dead_ends();
  }
  next_ = region(frame.region).end;
  frames_.pop_back();
}

}  // namespace whittle::optimizer
