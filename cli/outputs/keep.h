// Running a program, and keeping what it gives in a folder, to be compared with other runs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/support/child.h"

namespace whittle::cli {

inline constexpr const char* kOutputFile = "stdout";
inline constexpr const char* kErrorFile = "stderr";

struct Output {
  enum class Kind : std::uint8_t { kEnding, kText, kFile, kFrame };

  Kind kind;
  std::string name;
  std::filesystem::path file;  // missing if the launch gave no such output
};

// Keeps how it ended, its streams, and those of `files` that this run wrote.
ChildResult run_and_keep(const std::vector<std::string>& command, const ChildOptions& options,
                         const std::vector<std::string>& files, const std::filesystem::path& folder);

// What run_and_keep() left for comparing, in the same order for every folder.
std::vector<Output> kept_outputs(const std::vector<std::string>& files, bool with_stdout,
                                 const std::filesystem::path& folder);

}  // namespace whittle::cli
