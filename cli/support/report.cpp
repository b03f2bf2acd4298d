#include "cli/support/report.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/support/messages.h"

namespace whittle::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StepTimes, cache, analyse, specialize, validate, layer, driver)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StageRecord, shader, name, stage, entry_point, constants, reason,
                                                cached, bytes_in, bytes_out, time_us, variant, route, pipeline, process,
                                                call, index, result)

void for_each_record(const std::filesystem::path& path, const std::function<void(const nlohmann::json&)>& visit) {
  if (!std::filesystem::exists(path)) return;
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_with_errno("cannot read " + path.string());
  std::size_t damaged = 0;
  for (std::string line; std::getline(file, line);) {
    if (trimmed(line).empty()) continue;
    try {
      const nlohmann::json json = nlohmann::json::parse(line);
      const int version = json.at("version");
      if (version > kReportVersion) {
        fail("{} has format version {}, and this Whittle reads up to {}", path.string(), version, kReportVersion);
      }
      visit(json);
    } catch (const nlohmann::json::exception&) {
      ++damaged;
    }
  }
  if (file.bad()) fail_with_errno("cannot read " + path.string());
  if (damaged != 0) warn("{}: passed over {} with no valid record", path.string(), count_of(damaged, "line"));
}

StageRecord to_stage_record(const nlohmann::json& json) {
  auto record = json.get<StageRecord>();
  const auto* outcome = std::ranges::find(kOutcomeNames, json.at("outcome").get<std::string>());
  if (outcome != kOutcomeNames.end()) record.outcome = static_cast<Outcome>(outcome - kOutcomeNames.begin());
  record.why = why_named(json.value("why", ""));
  return record;
}

std::vector<StageRecord> read_report(const std::filesystem::path& path) {
  std::vector<StageRecord> records;
  for_each_record(path, [&](const nlohmann::json& json) { records.push_back(to_stage_record(json)); });
  return records;
}

void ReportTotals::add(const StageRecord& record) {
  ++stages;
  cached += record.cached ? 1 : 0;
  ++by_outcome.at(static_cast<std::size_t>(record.outcome));
  bytes_in += record.bytes_in;
  bytes_out += record.bytes_out;
  layer_us += record.time_us.layer;
  driver_us += record.time_us.driver;
}

std::string ReportTotals::outcomes() const {
  std::string text;
  for (std::size_t i = 0; i < by_outcome.size(); ++i) {
    if (by_outcome[i] != 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", by_outcome[i], kOutcomeNames[i]);
  }
  return text;
}

}  // namespace whittle::cli
