// Starting another program. The layer never does; the command line and the tests do.
#pragma once

#include <csignal>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace whittle::os {

// Changes to this process's environment; a name without a value is removed.
using Environment = std::map<std::string, std::optional<std::string>>;

// What is left empty is inherited.
struct SpawnOptions {
  Environment environment;
  std::filesystem::path directory;
  std::filesystem::path input;
  int input_descriptor = -1;     // in place of `input`
  std::filesystem::path output;  // this and `errors` are appended to
  std::filesystem::path errors;
  bool leads_group = false;
  const sigset_t* signal_mask = nullptr;
};

// Looks the program up in PATH, and gives its process id. Throws std::system_error.
int spawn(std::vector<std::string> command, const SpawnOptions& options);

}  // namespace whittle::os
