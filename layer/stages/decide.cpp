// A stage's fate, in order of cost: settings, one scan of the words, the cache, the optimizer, the validator.
#include "layer/stages/decide.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/shaders/input_fault.h"
#include "layer/diagnostics/faults.h"
#include "layer/stages/silence.h"
#include "layer/stages/specialize.h"

namespace whittle {
namespace {

// Scanning a shader this small takes about as long as asking the cache.
constexpr std::size_t kSmallShaderBytes = std::size_t{32} << 10U;

Options options_for(const Settings& settings, const Stage& stage) {
  return {.strip_debug = !settings.keep_debug_info,
          .only_if_gain = settings.rewrite == Rewrite::kAuto,
          .disabled = stage.disabled};
}

// Everything that can change a ruling, apart from Whittle's build, which the cache adds.
Digest cache_key(const Workshop& workshop, const Stage& stage) {
  const Options options = options_for(workshop.settings, stage);
  const std::array parts = {
      stage.content(), workshop.validator.identity(),
      Digest{.high = options.disabled, .low = (options.strip_debug ? 1U : 0U) | (options.only_if_gain ? 2U : 0U)}};
  return digest(std::as_bytes(std::span(parts)));
}

bool recall(const Workshop& workshop, Stage& stage) {
  const Stopwatch stopwatch(stage.times.cache);
  const auto bytes = workshop.cache.find(cache_key(workshop, stage));
  std::optional<Ruling> ruling = bytes ? decode_ruling(*bytes) : std::nullopt;
  if (ruling) stage.ruling = std::move(*ruling);
  stage.decided = stage.cached = ruling.has_value();
  return stage.cached;
}

void remember(const Workshop& workshop, Stage& stage) {
  const Stopwatch stopwatch(stage.times.cache);
  workshop.cache.store(cache_key(workshop, stage), encode(stage.ruling));
}

bool is_large(const Stage& stage) { return stage.original_words().size_bytes() > kSmallShaderBytes; }

bool is_worth_trying(const Settings& settings, const Stage& stage) {
  const bool any_zero = std::ranges::count(stage.constants, 0U, &Constant::bits) != 0;
  return settings.rewrite == Rewrite::kAlways || stage.shader->may_gain(any_zero);
}

// Decides the stage if that takes no more than the settings, one scan of its words or the cache.
void decide_quickly(const Workshop& workshop, Stage& stage) {
  const Settings& settings = workshop.settings;
  if (settings.rewrite == Rewrite::kNever) stage.skip(because<Why::kRewriteNever>());
  if (stage.decided || (is_large(stage) && recall(workshop, stage))) return;
  if (!is_worth_trying(settings, stage)) {
    stage.ruling = {.outcome = Outcome::kUnchanged, .reason = because<Why::kLittleGainExpected>()};
    stage.decided = true;
  } else if (!is_large(stage)) {
    recall(workshop, stage);
  }
}

// A probe cannot wait for the optimizer. If one of its stages has never been decided, the driver cannot have that
// pipeline from rewritten code, and the only hope of a hit is the original throughout.
void decide_probes(const Workshop& workshop, std::span<Stage> stages) {
  for (Stage& stage : stages) {
    if (stage.probe) decide_quickly(workshop, stage);
  }
  for (const Stage& stage : stages) {
    if (!stage.probe || stage.decided) continue;
    for (Stage& sibling : std::ranges::equal_range(stages, stage.index, {}, &Stage::index)) {
      if (sibling.ruling.outcome == Outcome::kOptimized) sibling.decided = sibling.cached = false;
      sibling.skip(because<Why::kProbe>());
    }
  }
}

Ruling run_on(const Workshop& workshop, Stage& stage) {
  const Module module = [&] {
    const Stopwatch stopwatch(stage.times.analyse);
    return stage.shader->analysis();
  }();
  const Stopwatch stopwatch(stage.times.specialize);
  return specialize(module, stage, options_for(workshop.settings, stage));
}

// A fragment shader that is left alone for lack of gain may still deserve the warning that it writes nothing.
void examine_silence(const Workshop& workshop, Stage& stage) {
  if (stage.ruling.outcome != Outcome::kUnchanged || stage.cached || stage.probe) return;
  if (stage.colour_writes.any == 0 || !workshop.log.wants(LogLevel::kWarning)) return;
  if (stage.shader->plainly_has_effect()) return;
  Ruling tried = run_on(workshop, stage);
  stage.ruling.silence = std::move(tried.silence);
  stage.ruling.partly_written_locations = tried.partly_written_locations;
  if (is_large(stage)) remember(workshop, stage);
}

// Gives whether the verdict is worth remembering. Whittle's own faults are not, so that each run saves its evidence.
bool blame(const Workshop& workshop, Stage& stage, const std::string& fault) {
  const Stopwatch stopwatch(stage.times.validate);
  stage.ruling.silence.clear();
  const Verdict input = judge_input(workshop.validator.rules(), stage);
  if (input.validity == Validity::kNotChecked) {
    stage.ruling = {.outcome = Outcome::kSkipped, .reason = because<Why::kInputNotChecked>(input.fault)};
    return true;
  }
  if (input.validity == Validity::kInvalid) {
    stage.fall_back(because<Why::kInvalidInput>(input.fault));
    return true;
  }
  stage.fall_back(because<Why::kInvalidOutput>(fault));
  report_own_fault(workshop.log, workshop.validator.rules(), stage, "invalid-output", stage.ruling.reason.text);
  return false;
}

void warn_of_invalid_input(Log& log, const Stage& stage) {
  if (!log.wants(LogLevel::kWarning) || !log.first_time("invalid-input", stage.shader->digest())) return;
  log.write(LogLevel::kWarning, "invalid-input",
            fmt::format("{}: the driver gets the original, because {}", describe(stage), stage.ruling.reason.text));
}

}  // namespace

void decide_without_optimizer(const Workshop& workshop, std::span<Stage> stages) {
  decide_probes(workshop, stages);
  for (Stage& stage : stages) decide_quickly(workshop, stage);
}

void decide_stages(const Workshop& workshop, std::span<Stage> stages) {
  Log& log = workshop.log;
  std::vector<Stage*> unvalidated;
  std::vector<Validator::Job> jobs;
  decide_probes(workshop, stages);
  for (Stage& stage : stages) {
    decide_quickly(workshop, stage);
    if (stage.decided) {
      examine_silence(workshop, stage);
      if (stage.cached && stage.ruling.outcome == Outcome::kFallback) warn_of_invalid_input(log, stage);
      continue;
    }
    stage.ruling = run_on(workshop, stage);
    stage.decided = true;
    if (stage.ruling.outcome == Outcome::kOptimized) {
      unvalidated.push_back(&stage);
      jobs.push_back({.words = stage.ruling.words});
    } else {
      remember(workshop, stage);
    }
  }
  workshop.validator.validate(jobs);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Stage& stage = *unvalidated[i];
    stage.times.validate = jobs[i].time;
    if (jobs[i].fault && !blame(workshop, stage, *jobs[i].fault)) continue;
    if (stage.ruling.outcome == Outcome::kFallback) warn_of_invalid_input(log, stage);
    remember(workshop, stage);
  }
  for (const Stage& stage : stages) warn_of_silence(log, stage);
}

}  // namespace whittle
