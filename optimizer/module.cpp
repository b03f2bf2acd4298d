// The public interface, where refusals become results.
#include "gain/screen.h"
#include "inspect/plain_effects.h"
#include "specialize/specialize.h"
#include "whittle/optimizer.h"

namespace whittle {

using optimizer::Refusal;

bool may_gain(std::span<const std::uint32_t> words, bool /*any_zero*/) { return optimizer::is_worth_trying(words); }

bool plainly_has_effect(std::span<const std::uint32_t> words) { return optimizer::finds_plain_effect(words); }

struct Module::State {
  optimizer::Program program;
  Refusal refusal;
};

Module::Module(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Module Module::analyse(std::span<const std::uint32_t> words) {
  auto state = std::make_shared<State>();
  try {
    optimizer::analyse(words, state->program);
  } catch (Refusal& refusal) {
    state->refusal = std::move(refusal);
    state->program = {.entry_points = std::move(state->program.entry_points),
                      .constants = std::move(state->program.constants)};
  }
  return Module(std::move(state));
}

const std::string& Module::refusal() const { return state_->refusal.reason; }
Cause Module::refusal_cause() const { return state_->refusal.cause; }
std::span<const EntryPoint> Module::entry_points() const { return state_->program.entry_points; }
std::span<const SpecConstant> Module::constants() const { return state_->program.constants; }
std::size_t Module::memory_bytes() const { return state_->program.memory_bytes(); }

std::optional<std::size_t> Module::find_entry_point(std::string_view name, std::uint32_t execution_model) const {
  const std::span<const EntryPoint> all = entry_points();
  const auto found = std::ranges::find_if(
      all, [&](const EntryPoint& each) { return each.name == name && each.execution_model == execution_model; });
  return found != all.end() ? std::optional<std::size_t>(found - all.begin()) : std::nullopt;
}

Result Module::specialize(const Options& options) const {
  if (refusal_cause() != Cause::kNone) return {.reason = refusal(), .cause = refusal_cause()};
  try {
    return optimizer::specialize(state_->program, options);
  } catch (Refusal& refusal) {
    return {.reason = std::move(refusal.reason), .cause = refusal.cause};
  }
}

}  // namespace whittle
