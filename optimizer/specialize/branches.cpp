// The part of Walker that follows ifs, switches, exits and calls.
#include "specialize/walker.h"

namespace whittle {

void Walker::open_block(RegionIndex index, Frame::Kind kind) {
  scopes_.at(index) = flow_.open_block();
  frames_.push_back({.kind = kind, .region = index});
}

void Walker::walk_if(const Step& step) {
  const Region& arms = region(step.a);
  if (arms.wrapper != 0) open_block(arms.wrapper);
  const Value condition = value(program_.words[step.offset + 1]);
  if (!folds_branches_ || !graph_[condition].is(Node::kConstant)) {
    flow_.open_if(condition, arms.merge);
    frames_.push_back({.kind = Frame::kIf, .region = step.a});
    ++unknown_depth_;
    return;
  }
  if (graph_[condition].op != spv::OpConstantTrue) next_ = arms.middle;
  if (arms.tested_loop != 0 && !loops_.empty() && loops_.back().unknown_depth == unknown_depth_)
    loops_.back().test_was_known = true;
}

void Walker::finish_if() {
  Frame& frame = frames_.back();
  if (frame.position++ == 0) {
    next_ = region(frame.region).middle;
    if (flow_.start_second_arm()) return;
  } else {
    next_ = region(frame.region).end;
    flow_.close_if();
  }
  frames_.pop_back();
  --unknown_depth_;
}

RegionIndex Walker::choose_case(const Region& switch_region, Value selector) const {
  const unsigned bits = graph_.info_of(selector).bits;
  const std::size_t width = bits > 32 ? 2 : 1;
  for (const RegionIndex index : std::span(program_.cases).subspan(switch_region.first, switch_region.count)) {
    const Words literals = Words(program_.literals).subspan(region(index).first, region(index).count);
    context_.spend(1 + literals.size() / 8);
    for (std::size_t i = 0; i + width <= literals.size(); i += width) {
      if ((number_of(literals.subspan(i, width)) & low_bits(bits)) == bits_of(graph_, selector)) return index;
    }
  }
  return switch_region.default_case;
}

void Walker::start_case(RegionIndex index) {
  next_ = region(index).middle;
  if (region(index).wrapper != 0) open_block(region(index).wrapper);
}

void Walker::walk_switch(const Step& step) {
  const Region& cases = region(step.a);
  const Value selector = value(program_.words[step.offset + 1]);
  if (cases.count == 1 || (folds_branches_ && graph_[selector].op == spv::OpConstant)) {
    const RegionIndex chosen = cases.count == 1 ? cases.default_case : choose_case(cases, selector);
    open_block(step.a, Frame::kChosenCase);
    frames_.back().position = chosen;
    start_case(chosen);
    return;
  }
  scopes_.at(step.a) = flow_.open_switch(selector, cases.merge);
  frames_.push_back({.kind = Frame::kSwitch, .region = step.a});
  ++unknown_depth_;
}

// A switch opens unreachable, so this starts its first case too.
void Walker::finish_case() {
  Frame& frame = frames_.back();
  const Region& cases = region(frame.region);
  if (frame.position == cases.count) {
    next_ = cases.end;
    frames_.pop_back();
    --unknown_depth_;
    flow_.close_switch();
    return;
  }
  const RegionIndex index = program_.cases[cases.first + frame.position++];
  flow_.open_case(Words(program_.literals).subspan(region(index).first, region(index).count),
                  index == cases.default_case);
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
  frame.position = 0;
  finish_arm();
}

void Walker::walk_call(const Step& step) {
  const Function& callee = program_.functions[step.b];
  const Words arguments = program_.at(step.offset).operands().subspan(1);
  context_.spend(arguments.size());
  const bool is_tiny = Inlining::is_tiny(callee);
  const bool has_known_argument =
      !is_tiny && std::ranges::any_of(arguments, [&](Id argument) { return memory_.holds_constant(value(argument)); });
  if (!inlining_.expands(step.b, has_known_argument, unknown_depth_ + loops_.size())) {
    context_.distinct_steps += callee.expanded_steps;
    walk_effect(step);
    return;
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Id parameter = callee.parameters[i];
    const Value argument = value(arguments[i]);
    const Traits traits = program_.definitions[parameter].traits;
    context_.bindings.at(parameter) = binds_its_replacement(traits) ? builder_.stand_in(argument, traits) : argument;
  }
  calls_.push_back({.function = step.b,
                    .step = next_ - 1,
                    .scope = flow_.open_block(owner_of(step.b)),
                    .ticket = is_tiny ? 0 : inlining_.start(step.b, has_known_argument),
                    .path = mix(calls_.back().path, next_)});
  frames_.push_back({.kind = Frame::kCall});
  if (debug_) debug_->enter_call();
  next_ = callee.begin;
}

void Walker::walk_return(const Step& step) {
  const InstructionView source = program_.at(step.offset);
  const Value result = source.opcode() == spv::OpReturnValue ? value(source[1]) : 0;
  if (calls_.size() == 1) {
    flow_.terminate({.op = source.opcode(), .operands = Values(&result, result != 0 ? 1 : 0)});
    return;
  }
  if (result != 0)
    write_slot(slot_for(phi_slots_, program_.functions[calls_.back().function].id, Slot::kPassing), result);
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
  const SlotIndex slot = phi_slots_[program_.functions[call.function].id];
  if (slot == 0 || !flow_.reachable()) return;
  const Value result = read_slot(slot);
  slots_.set(slot, 0);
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
      if (flow_.reachable() && region(frame.position).next != 0) {
        frame.position = region(frame.position).next;
        return start_case(frame.position);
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

}  // namespace whittle
