// Switching the layer on for another program.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "cli/support/child.h"

namespace whittle::cli {

// This program's own file.
std::filesystem::path own_path();

// Enables the layer that was built or installed with this program. Each setting is KEY=VALUE, and a later one wins.
// A bad key or value throws Error. Paths are made absolute, since a program may change its folder.
Environment layer_environment(std::span<const std::string> settings);

// Every setting with what it takes, for --help.
std::string settings_help();

}  // namespace whittle::cli
