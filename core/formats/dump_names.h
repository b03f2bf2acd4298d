// The files that the setting dump_dir saves for a stage, from the report's `shader` and `variant`.
#pragma once

#include <string>

namespace whittle {

inline constexpr int kDumpVersion = 1;

inline std::string original_file(const std::string& shader) { return shader + ".spv"; }

// Exists only if the driver got other code than the original, be it Whittle's or a replacement.
inline std::string rewritten_file(const std::string& shader, const std::string& variant) {
  return shader + "-" + variant + ".spv";
}

// The stage's entry point, constants and outcome.
inline std::string stage_file(const std::string& shader, const std::string& variant) {
  return shader + "-" + variant + ".json";
}

}  // namespace whittle
