#include "cli/ab/measured.h"

#include <nlohmann/json.hpp>

#include "core/formats/measurements.h"

namespace whittle::cli::ab {
namespace {

constexpr double kMicrosecondsEach = 1e3;

static_assert(kMeasurementsVersion == kReportVersion, "for_each_record() checks the report's version");

double milliseconds(const nlohmann::json& microseconds) { return microseconds.get<double>() / kMicrosecondsEach; }

}  // namespace

void Measured::add_report(const std::filesystem::path& file) {
  // A call's records are written together, and in order.
  std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::string> previous;
  for_each_record(file, [&](const nlohmann::json& json) {
    StageRecord record = to_stage_record(json);
    MeasuredPipeline& pipeline = pipelines[record.pipeline];
    Call& call = calls[{record.process, record.call}];
    const auto identity = std::tuple(record.process, record.call, record.index, record.pipeline);
    if (std::exchange(previous, identity) != identity || pipeline.creations.empty()) {
      pipeline.creations.emplace_back();
      call.pipelines.push_back(record.pipeline);
    }
    const double total = (record.time_us.layer + record.time_us.driver) / kMicrosecondsEach;
    pipeline.creations.back().total += total;
    pipeline.creations.back().whittle += record.time_us.layer / kMicrosecondsEach;
    call.time += total;
    pipeline.route = record.route;
    if (pipeline.creations.size() == 1) pipeline.stages.push_back(std::move(record));
  });
}

void Measured::add_measurements(const std::filesystem::path& folder) {
  for_each_record(folder / kMeasurementsFile, [&](const nlohmann::json& record) {
    const std::string kind = record.at("kind");
    if (kind == "submission") {
      submissions.push_back(milliseconds(record.at("gpu_us")));
    } else if (kind == "frame") {
      ++frames;
      if (record.contains("interval_us")) frame_times.push_back(milliseconds(record.at("interval_us")));
    } else if (kind == "link") {
      const std::string name = record.at("pipeline");
      const double time = milliseconds(record.at("driver_us"));
      pipelines[name].route = "link";
      pipelines[name].creations.push_back({.total = time});
      Call& call = calls[{record.at("process"), record.at("call")}];
      call.pipelines.push_back(name);
      call.time += time;
    } else if (kind == "statistics") {
      const auto found = pipelines.find(record.at("pipeline"));
      if (found == pipelines.end()) return;
      for (const nlohmann::json& executable : record.at("executables")) {
        for (const auto& [name, value] : executable.at("statistics").items()) {
          found->second.statistics.emplace(std::pair(executable.at("name").get<std::string>(), name), value);
        }
      }
    } else if (kind == "device") {
      devices.insert(record.at("name").get<std::string>());
    } else if (kind == "note") {
      notes.insert(record.at("text").get<std::string>());
    }
  });
}

std::vector<Capture> read_captures(const std::filesystem::path& folder) {
  std::vector<Capture> captures;
  for_each_record(folder / kMeasurementsFile, [&](const nlohmann::json& record) {
    if (record.at("kind") == "capture") captures.push_back({record.at("number"), record.at("file")});
  });
  return captures;
}

}  // namespace whittle::cli::ab
