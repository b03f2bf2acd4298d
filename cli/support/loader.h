// Making the Vulkan loader load the layer that was built or installed with this program, and no other copy.
#pragma once

#include <filesystem>
#include <string>

#include "cli/support/child.h"

namespace whittle::cli {

// This program's own file.
std::filesystem::path own_path();

// The layer's library, by its canonical path. Throws Error if it or its manifests are missing.
std::filesystem::path layer_library();

// The changes to this process's environment that switch that layer on.
Environment loader_environment();

// As much as is known of why a program that was given that environment did not load the layer.
std::string why_not_loaded();

}  // namespace whittle::cli
