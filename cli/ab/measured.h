// What the layer recorded of one launch. Times are in milliseconds.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/support/report.h"

namespace whittle::cli::ab {

struct CreationTime {
  double total = 0;
  double whittle = 0;
};

// By the names that the driver gives an executable, and one of its statistics.
using Statistics = std::map<std::pair<std::string, std::string>, double>;

struct MeasuredPipeline {
  std::string route;
  std::vector<StageRecord> stages;      // none if it only links libraries
  std::vector<CreationTime> creations;  // one for each time that the program made it
  Statistics statistics;
};

// One Vulkan call, for which a thread of the program stood still.
struct Call {
  std::vector<std::string> pipelines;
  double time = 0;
};

struct Measured {
  std::map<std::string, MeasuredPipeline> pipelines;  // by the hash of their content
  std::map<std::pair<std::uint64_t, std::uint64_t>, Call> calls;
  std::vector<double> submissions;
  std::vector<double> frame_times;
  std::size_t frames = 0;
  std::set<std::string> devices;
  std::set<std::string> notes;
  double whole_run = 0;

  void add_report(const std::filesystem::path& file);
  // From a `measure_dir`.
  void add_measurements(const std::filesystem::path& folder);
};

struct Capture {
  std::uint64_t number = 0;
  std::string file;
};

std::vector<Capture> read_captures(const std::filesystem::path& folder);

}  // namespace whittle::cli::ab
