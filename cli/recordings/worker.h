// The process that makes a recording's calls for one device. The driver may bring it down, so it writes each result
// to a file at once.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>

#include "cli/recordings/recording.h"

namespace whittle::cli {

inline constexpr std::string_view kLeftOut = "left-out";

struct Shift {
  const Recording& recording;
  std::span<const std::size_t> calls;  // their places in the recording
  // The ids of libraries that an earlier worker did not make. Linking one would try it again.
  const std::set<std::string>& lost_libraries;
  std::string label;
  double time_limit = 0;
  // What the layer writes, or empty.
  std::filesystem::path report;
  std::filesystem::path measurements;
  // JSON Lines: first the device or an `error`, then an array for each call with an object for each pipeline.
  std::filesystem::path results;
};

void work(const Shift& shift) noexcept;

}  // namespace whittle::cli
