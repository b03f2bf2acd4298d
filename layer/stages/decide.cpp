// A stage's fate, in order of cost: settings, one scan of the words, the cache, the optimizer, the validator.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "diagnostics/faults.h"
#include "incidents/input_fault.h"
#include "loader/device.h"
#include "stages/stage.h"

namespace whittle {
namespace {

// Scanning a shader this small takes about as long as asking the cache.
constexpr std::size_t kSmallShaderBytes = std::size_t{32} << 10U;
constexpr std::uint32_t kLocationBits = 32;

constexpr const char* kNothingToGain = "the module has too little to gain";

Options options_for(const Settings& settings, const Stage& stage) {
  return {.strip_debug = !settings.keep_debug_info,
          .only_if_gain = settings.rewrite == Rewrite::kAuto,
          .disabled = stage.disabled};
}

// Everything that can change a ruling, apart from Whittle's build, which the cache adds.
Digest cache_key(const Device& device, const Stage& stage) {
  const Options options = options_for(device.instance.settings, stage);
  const std::array parts = {
      stage.content(), device.validator.identity(),
      Digest{.high = options.disabled, .low = (options.strip_debug ? 1U : 0U) | (options.only_if_gain ? 2U : 0U)}};
  return digest(std::as_bytes(std::span(parts)));
}

bool recall(Device& device, Stage& stage) {
  const Stopwatch stopwatch(stage.times.cache);
  const auto bytes = device.instance.cache.find(cache_key(device, stage));
  std::optional<Ruling> ruling = bytes ? decode_ruling(*bytes) : std::nullopt;
  if (ruling) stage.ruling = std::move(*ruling);
  stage.decided = stage.cached = ruling.has_value();
  return stage.cached;
}

void remember(Device& device, Stage& stage) {
  const Stopwatch stopwatch(stage.times.cache);
  device.instance.cache.store(cache_key(device, stage), encode(stage.ruling));
}

std::optional<std::size_t> find_entry_point(const Module& module, const Stage& stage) {
  for (const StageName& known : kStageNames) {
    if (known.vulkan_bit != stage.kind) continue;
    if (const auto found = module.find_entry_point(stage.entry_point, known.execution_model)) return found;
  }
  return std::nullopt;
}

void note_silence(const SilentFragment& silent, Ruling& ruling) {
  if (silent.has_other_effects) return;
  ruling.silence = describe(silent);
  for (const UnwrittenOutput& output : silent.outputs) {
    if (!output.partly_written) continue;
    for (std::uint32_t at = output.location; at < kLocationBits && at - output.location < output.location_count; ++at) {
      ruling.partly_written_locations |= 1U << at;
    }
  }
}

// An outcome of kOptimized still has to be validated.
Ruling specialize(const Module& module, const Stage& stage, Options options) {
  if (!module.refusal().empty()) return {.reason = module.refusal(), .cause = module.refusal_cause()};
  options.entry_point = find_entry_point(module, stage);
  if (!options.entry_point) return {.reason = "the module has no such entry point"};
  for (const SpecConstant& declared : module.constants()) {
    const Constant* given = stage.find_constant(declared.id);
    if (!given || given->size == declared.size) continue;
    return {.reason = fmt::format("constant {} is given in {} bytes, but its type takes {}", declared.id, given->size,
                                  declared.size)};
  }
  std::vector<SpecValue> values;
  values.reserve(stage.constants.size());
  for (const Constant& constant : stage.constants) values.push_back({.id = constant.id, .bits = constant.bits});
  options.values = values;

  Result result = run_optimizer(module, options);
  Ruling ruling{.reason = std::move(result.reason), .cause = result.cause};
  if (result.status == Result::Status::kNoGain) ruling.outcome = Outcome::kUnchanged;
  if (result.status == Result::Status::kOptimized) {
    ruling = {
        .outcome = Outcome::kOptimized, .words = std::move(result.words), .needs_constants = result.specializable};
  }
  for (const SilentFragment& silent : result.silent_fragments) note_silence(silent, ruling);
  return ruling;
}

bool is_large(const Stage& stage) { return stage.original_words().size_bytes() > kSmallShaderBytes; }

bool is_worth_trying(const Settings& settings, const Stage& stage) {
  const bool any_zero = std::ranges::count(stage.constants, 0U, &Constant::bits) != 0;
  return settings.rewrite == Rewrite::kAlways || stage.shader->may_gain(any_zero);
}

// Decides the stage if that takes no more than the settings, one scan of its words or the cache.
void decide_quickly(Device& device, Stage& stage) {
  const Settings& settings = device.instance.settings;
  if (settings.rewrite == Rewrite::kNever) stage.skip("the setting 'rewrite' is 'never'");
  if (stage.decided || (is_large(stage) && recall(device, stage))) return;
  if (!is_worth_trying(settings, stage)) {
    stage.ruling = {.outcome = Outcome::kUnchanged, .reason = kNothingToGain};
    stage.decided = true;
  } else if (!is_large(stage)) {
    recall(device, stage);
  }
}

// A probe cannot wait for the optimizer. If one of its stages has never been decided, the driver cannot have that
// pipeline from rewritten code, and the only hope of a hit is the original throughout.
void decide_probes(Device& device, std::span<Stage> stages) {
  for (Stage& stage : stages) {
    if (stage.probe) decide_quickly(device, stage);
  }
  for (const Stage& stage : stages) {
    if (!stage.probe || stage.decided) continue;
    for (Stage& sibling : std::ranges::equal_range(stages, stage.index, {}, &Stage::index)) {
      if (sibling.ruling.outcome == Outcome::kOptimized) sibling.decided = sibling.cached = false;
      sibling.skip("the call only asks whether the driver has the pipeline cached, and cannot wait for a rewrite");
    }
  }
}

Ruling run_on(Device& device, Stage& stage) {
  const Module module = [&] {
    const Stopwatch stopwatch(stage.times.analyse);
    return stage.shader->analysis();
  }();
  const Stopwatch stopwatch(stage.times.specialize);
  return specialize(module, stage, options_for(device.instance.settings, stage));
}

// A fragment shader that is left alone for lack of gain may still deserve the warning that it writes nothing.
void examine_silence(Device& device, Stage& stage) {
  if (stage.ruling.outcome != Outcome::kUnchanged || stage.cached || stage.probe) return;
  if (stage.colour_writes.any == 0 || !device.instance.log.wants(LogLevel::kWarning)) return;
  if (stage.shader->plainly_has_effect()) return;
  Ruling tried = run_on(device, stage);
  stage.ruling.silence = std::move(tried.silence);
  stage.ruling.partly_written_locations = tried.partly_written_locations;
  if (is_large(stage)) remember(device, stage);
}

// Gives whether the verdict is worth remembering. Whittle's own faults are not, so that each run saves its evidence.
bool blame(Device& device, Stage& stage, const std::string& fault) {
  const Stopwatch stopwatch(stage.times.validate);
  stage.ruling.silence.clear();
  const Verdict input = judge_input(device.validator.rules(), stage);
  if (input.validity == Validity::kNotChecked) {
    stage.ruling = {.outcome = Outcome::kSkipped, .reason = "the input is not checked: " + input.fault};
    return true;
  }
  if (input.validity == Validity::kInvalid) {
    stage.fall_back("the input was already invalid: " + input.fault);
    return true;
  }
  stage.fall_back("Whittle is at fault: the input is valid, but its output is not: " + fault);
  report_own_fault(device, stage, "invalid-output", stage.ruling.reason);
  return false;
}

void warn_of_invalid_input(Log& log, const Stage& stage) {
  if (!log.wants(LogLevel::kWarning) || !log.first_time("invalid-input", stage.shader->digest())) return;
  log.write(LogLevel::kWarning, "invalid-input",
            fmt::format("{}: the driver gets the original, because {}", describe(stage), stage.ruling.reason));
}

void warn_of_silence(Log& log, const Stage& stage) {
  const ColourWrites& writes = stage.colour_writes;
  // A partial write may be all that an attachment with fewer components, or a narrower write mask, takes.
  const bool may_suffice = (stage.ruling.partly_written_locations & writes.any & ~writes.all_four_components) != 0;
  if (stage.ruling.silence.empty() || writes.any == 0 || may_suffice) return;
  if (!log.wants(LogLevel::kWarning) || !log.first_time("silent-fragment-shader", stage.shader->digest())) return;
  log.write(LogLevel::kWarning, "silent-fragment-shader", fmt::format("{}: {}", describe(stage), stage.ruling.silence));
}

}  // namespace

void decide_stages(Device& device, std::span<Stage> stages) {
  Log& log = device.instance.log;
  std::vector<Stage*> unvalidated;
  std::vector<Validator::Job> jobs;
  decide_probes(device, stages);
  for (Stage& stage : stages) {
    decide_quickly(device, stage);
    if (stage.decided) {
      examine_silence(device, stage);
      if (stage.cached && stage.ruling.outcome == Outcome::kFallback) warn_of_invalid_input(log, stage);
      continue;
    }
    stage.ruling = run_on(device, stage);
    stage.decided = true;
    if (stage.ruling.outcome == Outcome::kOptimized) {
      unvalidated.push_back(&stage);
      jobs.push_back({.words = stage.ruling.words});
    } else {
      remember(device, stage);
    }
  }
  device.validator.validate(jobs);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Stage& stage = *unvalidated[i];
    stage.times.validate = jobs[i].time;
    if (jobs[i].fault && !blame(device, stage, *jobs[i].fault)) continue;
    if (stage.ruling.outcome == Outcome::kFallback) warn_of_invalid_input(log, stage);
    remember(device, stage);
  }
  for (const Stage& stage : stages) warn_of_silence(log, stage);
}

}  // namespace whittle
