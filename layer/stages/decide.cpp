// A stage's fate, in order of cost: settings, one scan of the words, the cache, the optimizer, the validator.
#include "layer/stages/decide.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/shaders/input_fault.h"
#include "layer/diagnostics/faults.h"
#include "layer/stages/linking.h"
#include "layer/stages/silence.h"
#include "layer/stages/specialize.h"

namespace whittle {
namespace {

Options options_for(const Workshop& workshop, const Stage& stage) {
  const Settings& settings = workshop.settings;
  return {.strip_debug = !settings.keep_debug_info,
          .only_if_gain = settings.rewrite == Rewrite::kAuto,
          .disabled = stage.disabled,
          .compiler = workshop.compiler,
          .beside_a_rewrite = stage.has_rewritten_reader,
          .only_if_quick_to_validate = true};
}

// Everything that can change a ruling, apart from Whittle's build, which the cache adds.
Digest cache_key(const Workshop& workshop, const Stage& stage) {
  const Options options = options_for(workshop, stage);
  const std::array parts = {
      stage.linked_content(), workshop.validator.identity(),
      Digest{.high = options.disabled,
             .low = (options.strip_debug ? 1U : 0U) | (options.only_if_gain ? 2U : 0U) |
                    (options.beside_a_rewrite ? 4U : 0U) | static_cast<unsigned>(options.compiler) << 3U}};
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

// A stage is also tried in order to learn what it reads of one that is.
bool is_worth_trying(const Settings& settings, std::span<const Stage> stages, const Stage& stage) {
  if (settings.rewrite == Rewrite::kAlways || stage.shader->may_gain()) return true;
  return stage.writer && !stages[*stage.writer].decided && is_worth_trying(settings, stages, stages[*stage.writer]);
}

// Decides the stage if that takes no more than the settings, one scan of its words or the cache.
void decide_quickly(const Workshop& workshop, std::span<const Stage> stages, Stage& stage) {
  const Settings& settings = workshop.settings;
  if (settings.rewrite == Rewrite::kNever) stage.skip(because<Why::kRewriteNever>());
  if (stage.decided || (stage.reader && !stages[*stage.reader].decided)) return;
  if (stage.reader) {
    stage.read_outputs = stages[*stage.reader].ruling.read_inputs;
    stage.has_rewritten_reader = stages[*stage.reader].ruling.outcome == Outcome::kOptimized;
  }
  if (!stage.has_rewritten_reader && !is_worth_trying(settings, stages, stage)) {
    stage.ruling = {.outcome = Outcome::kUnchanged, .reason = because<Why::kLittleGainExpected>()};
    stage.decided = true;
    return;
  }
  recall(workshop, stage);
}

// A probe cannot wait for the optimizer. If one of its stages has never been decided, the driver cannot have that
// pipeline from rewritten code, and the only hope of a hit is the original throughout.
void decide_probes(const Workshop& workshop, std::span<Stage> stages) {
  if (std::ranges::none_of(stages, &Stage::probe)) return;
  for (Stage* stage : readers_first(stages)) {
    if (stage->probe) decide_quickly(workshop, stages, *stage);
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
  return specialize(module, stage, options_for(workshop, stage));
}

// A fragment shader that is left alone for lack of gain may still deserve the warning that it writes nothing.
void examine_silence(const Workshop& workshop, Stage& stage) {
  if (stage.ruling.reason.why != Why::kLittleGainExpected || stage.probe) return;
  if (stage.colour_writes.any == 0 || !workshop.log.wants(LogLevel::kWarning)) return;
  if (stage.shader->plainly_has_effect()) return;
  Ruling tried = run_on(workshop, stage);
  stage.ruling.silence = std::move(tried.silence);
  stage.ruling.partly_written_locations = tried.partly_written_locations;
}

// Gives whether the verdict is worth remembering. Whittle's own faults are not, so that each run saves its evidence.
bool blame(const Workshop& workshop, Stage& stage, const std::string& fault) {
  const Stopwatch stopwatch(stage.times.validate);
  stage.ruling.silence.clear();
  stage.ruling.read_inputs.reset();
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

void decide_the_rest(const Workshop& workshop, std::span<Stage> stages) {
  std::vector<Stage*> unvalidated;
  std::vector<Validator::Job> jobs;
  for (Stage* stage : readers_first(stages)) {
    decide_quickly(workshop, stages, *stage);
    if (stage->decided) continue;
    stage->ruling = run_on(workshop, *stage);
    stage->decided = true;
    if (stage->ruling.outcome == Outcome::kOptimized) {
      unvalidated.push_back(stage);
      jobs.push_back({.words = stage->ruling.words});
    } else {
      remember(workshop, *stage);
    }
  }
  workshop.validator.validate(jobs);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Stage& stage = *unvalidated[i];
    stage.times.validate = jobs[i].time;
    if (!jobs[i].fault || blame(workshop, stage, *jobs[i].fault)) remember(workshop, stage);
  }
}

// What a stage seemed to read is not to be trusted once its rewrite has proved invalid. Gives whether any relied on
// that.
bool reopen_misled_writers(std::span<Stage> stages) {
  bool reopened = false;
  for (Stage& stage : stages) {
    if (!stage.reader || !stage.read_outputs || stage.read_outputs == stages[*stage.reader].ruling.read_inputs ||
        stage.ruling.outcome == Outcome::kSkipped) {
      continue;
    }
    stage.read_outputs.reset();
    stage.decided = stage.cached = false;
    reopened = true;
  }
  return reopened;
}

}  // namespace

void decide_without_optimizer(const Workshop& workshop, std::span<Stage> stages) {
  decide_probes(workshop, stages);
  for (Stage* stage : readers_first(stages)) decide_quickly(workshop, stages, *stage);
}

void decide_stages(const Workshop& workshop, std::span<Stage> stages) {
  decide_probes(workshop, stages);
  do {
    decide_the_rest(workshop, stages);
  } while (reopen_misled_writers(stages));
  for (Stage& stage : stages) {
    if (stage.ruling.reason.why == Why::kInvalidInput) warn_of_invalid_input(workshop.log, stage);
    examine_silence(workshop, stage);
    warn_of_silence(workshop.log, stage);
  }
}

}  // namespace whittle
