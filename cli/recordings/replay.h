#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "cli/recordings/recording.h"

namespace whittle::cli {

struct ReplayOptions {
  std::vector<std::string> settings;
  double time_limit = 0;  // of one call; 0 for the default
  // Each takes a pass of its own with cold caches, since a driver that keeps statistics works harder.
  bool times = false;
  bool instructions = false;
};

// Makes every call under the layer, in child processes, and carries on after one that hangs or crashes. Gives what
// `whittle replay --json` prints.
nlohmann::json replay_recording(const Recording& recording, const ReplayOptions& options);

}  // namespace whittle::cli
