// Reading the layer's report; docs/formats.md describes the fields.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "core/shaders/reason.h"
#include "core/text/names.h"

namespace whittle::cli {

struct StepTimes {  // in microseconds
  double cache = 0;
  double analyse = 0;
  double specialize = 0;
  double validate = 0;
  double layer = 0;
  double driver = 0;
};

struct StageRecord {
  std::string shader;
  std::string name;
  std::string stage;
  std::string entry_point;
  std::map<std::string, std::uint64_t> constants;
  Outcome outcome = Outcome::kSkipped;
  std::string reason;
  Why why = Why::kNone;
  bool cached = false;
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
  StepTimes time_us;
  std::string variant;
  std::string route;
  std::string pipeline;
  std::uint64_t process = 0;
  std::uint64_t call = 0;
  std::uint64_t index = 0;
  std::string result;
};

// Visits each line's object. A missing file has none. A line that is not a record, as a killed
// program may leave, is passed over with a warning; a newer version throws Error.
void for_each_record(const std::filesystem::path& path, const std::function<void(const nlohmann::json&)>& visit);

StageRecord to_stage_record(const nlohmann::json& json);

std::vector<StageRecord> read_report(const std::filesystem::path& path);

struct ReportTotals {
  std::size_t stages = 0;
  std::size_t cached = 0;
  std::array<std::size_t, kOutcomeNames.size()> by_outcome{};
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
  double layer_us = 0;
  double driver_us = 0;

  void add(const StageRecord& record);
  // "3 optimized, 1 unchanged"
  [[nodiscard]] std::string outcomes() const;
};

}  // namespace whittle::cli
