#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/incidents/search.h"
#include "cli/outputs/sameness.h"
#include "cli/recordings/comparison.h"
#include "cli/recordings/recording.h"
#include "cli/support/files.h"
#include "cli/support/layer.h"
#include "cli/support/report.h"
#include "cli/support/subcommand.h"
#include "core/settings/settings.h"
#include "core/system/os.h"
#include "whittle/optimizer.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

// Without --timeout, a run may take this many times as long as with the originals, and at least this many seconds.
constexpr double kPatience = 10;

struct Run {
  ChildResult child;
  std::shared_ptr<const ScratchFolder> folder;  // that holds its outputs
  std::vector<StageRecord> stages;
  nlohmann::json replay;  // of a recording; no object if it did not run to its end
};

bool was_rewritten(const StageRecord& stage) {
  return stage.outcome != Outcome::kUnchanged && stage.outcome != Outcome::kSkipped;
}

std::string comma_list(const Names& names) { return fmt::format("{}", fmt::join(names, ",")); }

class Bisect : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    return {
        {"--set", &settings_, "Give one of the layer's settings", "KEY=VALUE"},
        {"--compare", &files_, "Also compare a file that the command writes", "FILE"},
        {"--ignore-output", &ignore_output_, "Do not compare standard output"},
        {"--timeout", &time_limit_, "End a run after this long (default: ten times the first, at least 10)", "SECONDS"},
        {"--growth", &growth_, "Recording: also look for machine code that grows by more than this", "PERCENT"},
        {"command", &command_, "The program and its arguments, or a recording", "WORD", true}};
  }

  [[nodiscard]] std::string footer() const override {
    return "The exit status is 0 if a shader was found, and 1 if not. Every run has empty caches of its own.";
  }
  [[nodiscard]] bool wraps_command() const override { return true; }

  int run() override {
    if (!os::environment(kDisableVariable).empty()) fail("{} is set, so nothing would be rewritten", kDisableVariable);
    scratch_.emplace();
    prepare_replay();
    run_originals();
    const Run full = launch({}, true);
    if (full.replay.is_object()) print_comparison(compare_pipelines(original_.replay, full.replay));
    const std::string symptom = judge("every shader rewritten", full);
    if (symptom.empty())
      fail("there is nothing to find: the command behaves alike with original and rewritten shaders");

    culprits_ = find_needed(suspects(full), [&](const Names& shaders) {
      return !judge(count_of(shaders.size(), "shader") + " rewritten", launch({only(shaders)})).empty();
    });
    // A fault that comes and goes sends the search astray.
    if (culprits_.empty() || judge("only " + comma_list(culprits_), launch({only(culprits_)})).empty()) {
      fail("no shader explains it: the command does not behave alike from run to run");
    }
    const std::string cause = find_cause(full);
    for (const std::string& shader : culprits_) fmt::print("shader:         {}\n", printable(identify(shader)));
    if (culprits_.size() > 1) fmt::print("                (it takes all of these together)\n");
    fmt::print("transformation: {}\nsymptom:        {}\nruns:           {}\n", printable(cause), printable(symptom),
               runs_);
    fmt::print("To leave it alone: VK_WHITTLE_SKIP={}\n", culprits_.front());
    return 0;
  }

 private:
  void prepare_replay() {
    replays_ = expand_recording(command_);
    if (!replays_ && growth_ != 0) fail("--growth takes a recording");
    if (!replays_) return;
    if (!files_.empty()) fail("a recording writes no file to compare");
    // A replay limits each call by itself.
    command_.insert(command_.end(), {"--json", fmt::format("--timeout={}", std::exchange(time_limit_, 0))});
  }

  // Only a timed replay takes a second pass.
  Run launch(const Names& trial_settings, bool timed = false) {
    const auto kept = std::make_shared<const ScratchFolder>();
    const ScratchFolder scratch;
    const fs::path report = scratch.path() / "report.jsonl";
    Names settings = settings_;
    settings.insert(settings.end(), trial_settings.begin(), trial_settings.end());
    settings.push_back("report=" + report.string());
    Environment environment = layer_environment(settings);
    environment.merge(cache_environment(scratch.path() / "cache", false));
    // Or a shader that brought one run down would be left alone in the next, and in the user's own.
    environment["XDG_STATE_HOME"] = scratch.path() / "state";

    ++runs_;
    Names command = command_;
    if (replays_ && !timed) command.emplace_back(growth_ != 0 ? "--only=instructions" : "--only=time");
    Run run{
        .child = run_and_keep(command, {.environment = environment, .time_limit = time_limit_}, files_, kept->path()),
        .folder = kept,
        .stages = read_report(report)};
    if (replays_) run.replay = nlohmann::json::parse(run.child.out, nullptr, false);
    return run;
  }

  [[nodiscard]] std::vector<Output> outputs_of(const Run& run) const {
    return kept_outputs(files_, !ignore_output_, run.folder->path());
  }

  // Empty if the run is like that with the originals.
  [[nodiscard]] std::string difference(const Run& run) const {
    if (run.replay.is_object()) return first_difference(original_.replay, run.replay, growth_);
    const std::vector<Output> before = outputs_of(original_);
    const std::vector<Output> after = outputs_of(run);
    for (std::size_t i = 0; i < before.size(); ++i) {
      const auto& [kind, name, file] = before[i];
      if (compare({kind, name, {file}, {after[i].file}}, false).sameness == Sameness::kSame) continue;
      if (kind == Output::Kind::kEnding) return "the command " + run.child.ending();
      return kind == Output::Kind::kText ? "the output differs" : name + " differs";
    }
    return {};
  }

  [[nodiscard]] std::string judge(std::string_view what, const Run& run) const {
    std::string symptom = difference(run);
    say(fmt::format("run {}, {}: {}", runs_, what, symptom.empty() ? "the same" : symptom));
    return symptom;
  }

  void require_replayed() const {
    if (!original_.replay.is_object() || original_.child.status == 1) {
      fail("the recording cannot be replayed:\n{}", trimmed(original_.child.err));
    }
    const nlohmann::json& totals = original_.replay["totals"];
    if (growth_ != 0 && totals["instructions"].is_null()) fail("this driver does not count machine instructions");
    if (totals["left_out"] != 0)
      warn("{} left out; `whittle replay` says why", count_of(totals["left_out"], "pipeline"));
  }

  void run_originals() {
    // An empty value would let the settings file's own through.
    const Names originals = {"rewrite=never", "replace_dir=" + scratch_->path().string()};
    original_ = launch(originals, true);
    say(fmt::format("run 1, original shaders: the command {}", original_.child.ending()));
    if (original_.child.timed_out) fail("the command times out with its original shaders too");
    if (replays_) require_replayed();
    if (original_.stages.empty())
      fail("no shader stages seen: the command made no pipeline, or did not load the layer");
    for (const Output& output : outputs_of(original_)) {
      if (!fs::exists(output.file)) fail("the command did not write {}", output.name);
    }
    if (time_limit_ == 0 && !replays_) time_limit_ = kPatience * std::max(original_.child.seconds, 1.0);

    const Run again = launch(originals);
    if (judge("original shaders again", again).empty()) return;
    if (!std::exchange(ignore_output_, true) && difference(again).empty()) {
      return warn("the output changes from run to run by itself, so it is not compared");
    }
    fail("the command is not repeatable: with the same shaders, {}", difference(again));
  }

  // A run that died has no record of the call that killed it, or of later ones, so then every shader is a suspect
  // unless the user's own selection leaves it out.
  Names suspects(const Run& full) {
    std::set<std::string> shaders;
    const bool complete = full.stages.size() >= original_.stages.size() && !full.child.timed_out;
    for (const StageRecord& stage : original_.stages) {
      if (!complete && stage.why == Why::kRewriteNever) shaders.insert(stage.shader);
    }
    for (const StageRecord& stage : full.stages) {
      if (was_rewritten(stage)) shaders.insert(stage.shader);
    }
    return {shaders.begin(), shaders.end()};
  }

  // Through a file, since one variable of the environment holds only some thousands of hashes.
  std::string only(const Names& shaders) {
    const fs::path list = scratch_->path() / "only";
    write_file(list, fmt::format("{}\n", fmt::join(shaders, "\n")));
    return "only=@" + list.string();
  }

  [[nodiscard]] std::string identify(const std::string& shader) const {
    const auto found = std::ranges::find(original_.stages, shader, &StageRecord::shader);
    if (found == original_.stages.end()) return shader;
    return fmt::format("{} ({}{})", shader, found->stage, found->name.empty() ? "" : ", \"" + found->name + '"');
  }

  // Those that the user has not switched off.
  [[nodiscard]] Names transformations() const {
    const std::string variable = environment_variable(*find_setting("disable"));
    Settings given = default_settings();
    apply_setting(given, "disable", layer_environment(settings_)[variable].value_or(os::environment(variable.c_str())));
    Names names;
    for (std::size_t i = 0; i < kTransformationNames.size(); ++i) {
      if ((given.disable >> i & 1U) == 0) names.emplace_back(kTransformationNames.at(i));
    }
    return names;
  }

  std::string find_cause(const Run& full) {
    for (const StageRecord& stage : full.stages) {
      const bool culprit = std::ranges::count(culprits_, stage.shader) > 0;
      if (culprit && stage.outcome == Outcome::kReplaced) return "none: it is " + stage.reason;
    }
    const auto shows_fault = [&](const Names& enabled) {
      Names disabled(kTransformationNames.begin(), kTransformationNames.end());
      std::erase_if(disabled, [&](const std::string& name) { return std::ranges::count(enabled, name) > 0; });
      // With less to gain, `auto` would leave the shader alone.
      const Run trial = launch({only(culprits_), "rewrite=always", "disable=" + comma_list(disabled)});
      return !judge(enabled.empty() ? "no transformation" : "only " + comma_list(enabled), trial).empty();
    };
    if (shows_fault({})) return "none: it is the same with every transformation switched off";
    const Names needed = find_needed(transformations(), shows_fault);
    if (needed.size() < 2) return comma_list(needed);
    return fmt::format("{} (together with {})", needed.front(), fmt::join(needed.begin() + 1, needed.end(), ", "));
  }

  Names settings_;
  Names files_;
  Names command_;
  bool ignore_output_ = false;
  double time_limit_ = 0;
  double growth_ = 0;
  bool replays_ = false;

  Run original_;
  Names culprits_;
  std::size_t runs_ = 0;
  std::optional<ScratchFolder> scratch_;  // holds no shader
};

const Registration<Bisect> registration("bisect",
                                        "Find the shader and transformation that change a program's behaviour");

}  // namespace
}  // namespace whittle::cli
