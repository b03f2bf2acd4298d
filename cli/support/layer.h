// Switching the layer on for another program.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "cli/support/child.h"
#include "cli/support/loader.h"

namespace whittle::cli {

// Enables the layer that was built or installed with this program. Each setting is KEY=VALUE, and a later one wins.
// A bad key or value throws Error. Paths are made absolute, since a program may change its folder.
Environment layer_environment(std::span<const std::string> settings);

// Keeps Whittle's cache and the driver's (Mesa's or NVIDIA's) in a folder, away from the user's own.
Environment cache_environment(const std::filesystem::path& folder, bool driver_cache_on);

// Every setting with what it takes, for --help.
std::string settings_help();

}  // namespace whittle::cli
