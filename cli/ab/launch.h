// One launch of the user's program. All that it leaves is in a folder of its own.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/outputs/sameness.h"

namespace whittle::cli::ab {

inline constexpr const char* kReportFile = "report.jsonl";
inline constexpr const char* kShaderFolder = "shaders";

// What is alike for every launch.
struct Plan {
  std::vector<std::string> command;
  unsigned frames = 0;  // after which the program is ended; 0 for no limit
  std::string capture;  // frame numbers, with commas between them
  std::vector<std::string> compare;
  bool ignore_stdout = false;
  double timeout = 0;
};

// Adds the layer, the settings and the plan's own to `options`.
ChildResult launch(const Plan& plan, std::vector<std::string> settings, ChildOptions options,
                   const std::filesystem::path& folder);

// What launch() left for comparing.
std::vector<Output> outputs_of(const Plan& plan, const std::filesystem::path& folder);

// Each argument holds the folders of an arm's runs.
std::vector<Samples> gather_samples(const Plan& plan, const std::vector<std::filesystem::path>& a,
                                    const std::vector<std::filesystem::path>& b);

}  // namespace whittle::cli::ab
