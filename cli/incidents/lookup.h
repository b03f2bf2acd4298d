// Finding incidents. Failures throw Error.
#pragma once

#include <filesystem>
#include <string>

#include "cli/support/child.h"
#include "core/formats/store.h"

namespace whittle::cli {

inline constexpr const char* kIncidentHelp = "An incident: its id or the start of it, its folder, or 'last'";

// The folder of a stored incident. What dead processes left is recovered first.
std::filesystem::path find_stored_incident(const std::string& name);
// The same, or a folder anywhere.
std::filesystem::path find_incident(const std::string& name);

Incident load_incident(const std::filesystem::path& folder);

}  // namespace whittle::cli
