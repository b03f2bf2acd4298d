#include "layer/stages/specialize.h"

#include <fmt/format.h>

#include "layer/stages/silence.h"

namespace whittle {
namespace {

std::optional<std::size_t> find_entry_point(const Module& module, const Stage& stage) {
  for (const StageName& known : kStageNames) {
    if (known.vulkan_bit != stage.kind) continue;
    if (const auto found = module.find_entry_point(stage.entry_point, known.execution_model)) return found;
  }
  return std::nullopt;
}

Reason refusal(Cause cause, const std::string& words) {
  const bool innocent = cause == Cause::kNotUnderstood || cause == Cause::kOverLimit;
  return innocent ? because<Why::kNotUnderstood>(words) : because<Why::kSeemsInvalid>(words);
}

}  // namespace

Ruling specialize(const Module& module, const Stage& stage, Options options) {
  if (!module.refusal().empty()) return {.reason = refusal(module.refusal_cause(), module.refusal())};
  options.entry_point = find_entry_point(module, stage);
  if (!options.entry_point) return {.reason = because<Why::kNoEntryPoint>()};
  for (const SpecConstant& declared : module.constants()) {
    const Constant* given = stage.find_constant(declared.id);
    if (!given || given->size == declared.size) continue;
    return {.reason = because<Why::kConstantSize>(declared.id, given->size, declared.size)};
  }
  std::vector<SpecValue> values;
  values.reserve(stage.constants.size());
  for (const Constant& constant : stage.constants) values.push_back({.id = constant.id, .bits = constant.bits});
  options.values = values;
  options.read_outputs = stage.read_outputs;

  Result result = run_optimizer(module, options);
  Ruling ruling{.reason = refusal(result.cause, result.reason)};
  if (result.status == Result::Status::kNoGain) {
    ruling = {.outcome = Outcome::kUnchanged, .reason = because<Why::kNoGain>(result.reason)};
  } else if (result.status == Result::Status::kOptimized) {
    ruling = {
        .outcome = Outcome::kOptimized, .words = std::move(result.words), .needs_constants = result.specializable};
  }
  ruling.drops_outputs = result.drops_outputs;
  ruling.read_inputs = result.read_inputs;
  ruling.measures = result.measures;
  for (const SilentFragment& silent : result.silent_fragments) note_silence(silent, ruling);
  return ruling;
}

}  // namespace whittle
