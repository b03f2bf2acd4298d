// Replaying an incident in a process of its own.
#pragma once

#include <filesystem>
#include <string>

#include "incidents/incident.h"

namespace whittle::cli {

struct Trial {
  [[nodiscard]] bool passes() const { return fate == "passes"; }

  // "passes", "hangs", "crashes (...)" or "fails (...)". Equal texts mean the same kind of fault.
  std::string fate;
  double seconds = 0;
  std::string messages;  // the child's standard error
};

// The time limit is the driver call's alone. Throws Error if the call could not be prepared.
Trial try_incident(const std::filesystem::path& folder, bool rewritten, double time_limit);

// The child's side, which never returns. A time limit of 0 is none.
[[noreturn]] void try_incident_here(const Incident& incident, bool rewritten, double time_limit);

// The incident's own hang_timeout, or else the default one.
double default_time_limit(const Incident& incident);

}  // namespace whittle::cli
