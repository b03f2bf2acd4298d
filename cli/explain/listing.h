#pragma once

#include <filesystem>
#include <vector>

#include "cli/explain/outline.h"

namespace whittle::cli {

// Prints the source with its dead lines marked; for a file without text, just their numbers. `live` has an element for
// each step. A file that the module does not embed is looked for in `source_folder`, unless that is empty.
void print_listing(const Outline& outline, const std::vector<bool>& live, const std::filesystem::path& source_folder);

}  // namespace whittle::cli
