// Replaying an incident in a process of its own.
#pragma once

#include <filesystem>
#include <string>

#include "cli/replaying/fate.h"
#include "core/formats/incident.h"

namespace whittle::cli {

struct Trial {
  Fate fate;
  double seconds = 0;
  std::string messages;  // the child's standard error
};

// The time limit is the driver call's alone. Throws Error if the call could not be prepared, or if it did not pass on a
// device that lacks some of the incident's extensions, which proves nothing.
Trial try_incident(const std::filesystem::path& folder, bool rewritten, double time_limit);

// The child's side, which never returns. A time limit of 0 is none.
[[noreturn]] void try_incident_here(const Incident& incident, bool rewritten, double time_limit);

// The incident's own hang_timeout, or else the default one.
double default_time_limit(const Incident& incident);

}  // namespace whittle::cli
