// What `whittle run` says once its program has ended.
#pragma once

#include <filesystem>

#include "cli/support/child.h"

namespace whittle::cli {

// Saves and announces what the program left in flight, with what is known here of how it ended.
void report_death(const ChildResult& child);

// Sums up the report that kSummaryVariable named, or says why this program's layer did not write it.
void summarize(const std::filesystem::path& report, const ChildResult& child);

}  // namespace whittle::cli
