#include "cli/recordings/replay.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/recordings/worker.h"
#include "cli/replaying/fate.h"
#include "cli/support/files.h"
#include "cli/support/json.h"
#include "cli/support/layer.h"
#include "core/formats/measurements.h"
#include "core/system/os.h"
#include "core/text/names.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int kReplayVersion = 1;
// Longer than the default hang_timeout, so that the layer has its say first.
constexpr double kDefaultTimeLimit = 60;

enum class Purpose : std::uint8_t { kReplay, kTimes, kInstructions };

// All the calls once.
class Pass {
 public:
  Pass(const Recording& recording, const ReplayOptions& options, Purpose purpose)
      : results(recording.calls().size()),
        shift_{.recording = recording,
               .lost_libraries = lost_libraries_,
               .label = purpose == Purpose::kInstructions ? "counting instructions" : "replaying calls",
               .time_limit = options.time_limit > 0 ? options.time_limit : kDefaultTimeLimit,
               .results = scratch_.path() / "results"} {
    prepare_environment(options.settings, purpose);
    std::map<std::string, std::vector<std::size_t>> by_device;
    for (std::size_t call = 0; call < results.size(); ++call) by_device[recording.calls()[call].device].push_back(call);
    for (const auto& [device, calls] : by_device) {
      lost_libraries_.clear();
      for (shift_.calls = calls; !shift_.calls.empty();) run_worker();
    }
  }

  std::vector<json> results;  // for each call, an array with an object for each pipeline
  std::set<json> devices;

 private:
  void prepare_environment(std::vector<std::string> settings, Purpose purpose) {
    if (purpose == Purpose::kInstructions) {
      settings.insert(settings.end(), {"measure_dir=" + scratch_.path().string(), "measure_statistics=true"});
      shift_.measurements = scratch_.path() / kMeasurementsFile;
    }
    environment_ = layer_environment(settings);
    if (purpose == Purpose::kReplay) return;
    environment_.merge(cache_environment(scratch_.path() / "cache", false));
    // Or a quarantine would change what is measured.
    environment_["XDG_STATE_HOME"] = scratch_.path() / "state";
    // `whittle run` may be waiting for the same records.
    shift_.report = os::environment(kSummaryVariable);
    if (shift_.report.empty()) shift_.report = scratch_.path() / "report.jsonl";
    environment_[kSummaryVariable] = shift_.report;
  }

  [[nodiscard]] const RecordedCall& next_call() const { return shift_.recording.calls()[shift_.calls.front()]; }

  void settle_next(json pipelines) {
    for (std::size_t i = 0; i < pipelines.size(); ++i) {
      const std::string& id = next_call().pipelines.at(i).library_id;
      const json& result = pipelines[i]["result"];
      if (!id.empty() && result != Fate().word() && result != kLeftOut) lost_libraries_.insert(id);
    }
    results[shift_.calls.front()] = std::move(pipelines);
    shift_.calls = shift_.calls.subspan(1);
  }

  void settle_next(std::string_view result, const std::string& reason) {
    settle_next(json(next_call().pipelines.size(), json{{"result", result}, {"reason", reason}}));
  }

  // Settles at least one call.
  void run_worker() {
    fs::remove(shift_.results);
    const ChildResult child = run_forked(environment_, [&] { work(shift_); });
    std::optional<std::string> obstacle = "the replay " + child.ending() + " while it created the device";
    std::ifstream file(shift_.results);
    for (std::string text; std::getline(file, text) && !file.eof();) {
      json line = json::parse(text);
      if (line.is_array()) {
        settle_next(std::move(line));
      } else if (line.contains("error")) {
        obstacle = line["error"];
      } else {
        obstacle.reset();
        devices.insert(std::move(line));
      }
    }
    while (obstacle && !shift_.calls.empty()) settle_next(kLeftOut, *obstacle);
    if (shift_.calls.empty()) return;
    const Fate fate = fate_of_death(child);
    settle_next(fate.word(), fate.hangs() ? fmt::format("no return within {:g} s", shift_.time_limit) : fate.detail);
  }

  ScratchFolder scratch_;
  std::set<std::string> lost_libraries_;
  Shift shift_;
  Environment environment_;
};

json stage_json(const RecordedStage& stage, std::size_t position, const json& result) {
  json all = {{"shader", stage.shader}, {"variant", stage.variant}, {"name", stage.name}, {"stage", stage.stage}};
  if (!result.contains("reported") || position >= result["reported"].size()) return all;
  const json& reported = result["reported"][position];
  for (const char* member : {"outcome", "why", "cached", "bytes_in", "bytes_out", "time_us", "measures"}) {
    all[member] = reported.value(member, json());
  }
  return all;
}

json pipeline_json(const RecordedPipeline& pipeline, const json& result) {
  json stages = json::array();
  for (const RecordedStage& stage : pipeline.stages) stages.push_back(stage_json(stage, stages.size(), result));
  return {{"pipeline", pipeline.pipeline},   {"library", !pipeline.library_id.empty()},
          {"libraries", pipeline.libraries}, {"stages", std::move(stages)},
          {"result", result["result"]},      {"reason", result["reason"]}};
}

json totals_of(const json& pipelines) {
  std::size_t passed = 0;
  std::size_t left_out = 0;
  json totals = {{"pipelines", pipelines.size()}, {"cpu_us", nullptr}, {"instructions", nullptr}};
  for (const json& pipeline : pipelines) {
    passed += pipeline["result"] == Fate().word() ? 1 : 0;
    left_out += pipeline["result"] == kLeftOut ? 1 : 0;
    if (!pipeline["cpu_us"].is_null()) add_to(totals["cpu_us"], pipeline["cpu_us"].get<double>());
    if (!pipeline["instructions"].is_null())
      add_to(totals["instructions"], pipeline["instructions"].get<std::uint64_t>());
  }
  totals.update({{"passed", passed}, {"left_out", left_out}, {"faults", pipelines.size() - passed - left_out}});
  return totals;
}

}  // namespace

json replay_recording(const Recording& recording, const ReplayOptions& options) {
  const Pass first(recording, options,
                   options.times          ? Purpose::kTimes
                   : options.instructions ? Purpose::kInstructions
                                          : Purpose::kReplay);
  std::optional<Pass> second;
  if (options.times && options.instructions) second.emplace(recording, options, Purpose::kInstructions);
  const Pass& counted = second ? *second : first;

  json pipelines = json::array();
  for (std::size_t number = 0; number < recording.calls().size(); ++number) {
    const RecordedCall& call = recording.calls()[number];
    for (std::size_t index = 0; index < call.pipelines.size(); ++index) {
      const json& result = first.results[number][index];
      pipelines.emplace_back(pipeline_json(call.pipelines[index], result))
          .update({{"call", number},
                   {"index", index},
                   {"route", call.route},
                   {"cpu_us", options.times ? result.value("cpu_us", json()) : json()},
                   {"instructions", counted.results[number][index].value("instructions", json())}});
    }
  }
  json replay = {{"version", kReplayVersion},
                 {"devices", first.devices},
                 {"records_cut_short", recording.cut_short()},
                 {"totals", totals_of(pipelines)}};
  replay["pipelines"] = std::move(pipelines);
  return replay;
}

}  // namespace whittle::cli
