#include "diagnostics/report.h"

#include <fmt/format.h>
#include <vulkan/vk_enum_string_helper.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "common/text.h"
#include "loader/device.h"
#include "routes/creation.h"

namespace whittle {
namespace {

using Json = nlohmann::ordered_json;

double microseconds(Duration time, std::size_t shares = 1) {
  return std::round(std::chrono::duration<double, std::micro>(time).count() * 10 / static_cast<double>(shares)) / 10;
}

Json record(const Creation& creation, const Stage& stage, const std::string& pipeline, VkResult result) {
  Json::object_t constants;
  // The ids are distinct, so the map's own linear search is spared.
  for (const Constant& constant : stage.constants) constants.emplace_back(std::to_string(constant.id), constant.bits);
  Json times;
  times["cache"] = microseconds(stage.times.cache);
  times["analyse"] = microseconds(stage.times.analyse);
  times["specialize"] = microseconds(stage.times.specialize);
  times["validate"] = microseconds(stage.times.validate);
  times["layer"] = microseconds(creation.layer_time(), creation.stages.size());
  times["driver"] = microseconds(creation.driver_time(), creation.stages.size());

  Json json;
  json["version"] = kReportVersion;
  json["shader"] = stage.hash();
  json["name"] = stage.name;
  json["stage"] = vulkan_stage_name(stage.kind);
  json["entry_point"] = stage.entry_point;
  json["constants"] = std::move(constants);
  json["outcome"] = outcome_name(stage.ruling.outcome);
  json["reason"] = stage.ruling.reason;
  json["cached"] = stage.cached;
  json["bytes_in"] = stage.original_words().size_bytes();
  json["bytes_out"] = stage.driver_words().size_bytes();
  json["time_us"] = std::move(times);
  json["route"] = route_name(creation.route);
  json["pipeline"] = pipeline;
  json["process"] = os::process_id();
  json["call"] = creation.serial;
  json["index"] = stage.index;
  json["result"] = string_VkResult(result);
  return json;
}

}  // namespace

void Report::open(const std::string& path, Log& log) {
  if (path.empty()) return;
  os::File file(path, os::File::Mode::kAppend);
  if (file) return files_.push_back(std::move(file));
  log.write(LogLevel::kError, "bad-setting",
            fmt::format("setting 'report': cannot write to '{}': {}", printable(path), file.error()));
}

void Report::write(const Creation& creation, VkResult result) const {
  if (files_.empty()) return;
  std::string lines;
  for (std::uint32_t index = 0; index < creation.count; ++index) {
    const std::string pipeline = creation.content_hash(index);
    for (const Stage& stage : creation.stages_of(index)) {
      lines += record(creation, stage, pipeline, result).dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
    }
  }
  Log& log = creation.device.instance.log;
  for (const os::File& file : files_) {
    if (file.append(lines) || !log.first_time("report-failed", {})) continue;
    log.write(LogLevel::kError, "report-failed", "the report is incomplete: its file cannot grow");
  }
}

}  // namespace whittle
