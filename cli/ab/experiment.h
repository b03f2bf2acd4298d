// All the launches of one `whittle ab`, and its report.
#pragma once

#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "cli/ab/launch.h"

namespace whittle::cli::ab {

inline constexpr const char* kSummaryFile = "report.json";
inline constexpr const char* kPageFile = "report.html";

struct Configuration {
  std::string name;
  std::vector<std::string> settings;
};

struct Design {
  Plan plan;
  std::array<Configuration, 2> arms;
  unsigned runs = 0;
  bool warm = false;
  bool replays = false;  // the command replays the recording that its last word names
  std::filesystem::path folder;
};

// Replaces an earlier experiment's files in the folder, and gives what belongs in report.json.
nlohmann::json run_experiment(const Design& design);

// Launches the command once more, under whatever settings this process has. Gives whether any of the differences that
// the experiment in the folder found is there again.
bool still_differs(const std::filesystem::path& folder, const std::vector<std::string>& command);

}  // namespace whittle::cli::ab
