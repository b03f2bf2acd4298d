// Replaying an incident in a process of its own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "core/formats/incident.h"

namespace whittle::cli {

// How a call ended. Equal fates mean the same kind of fault.
struct Fate {
  enum class Kind : std::uint8_t { kPasses, kHangs, kCrashes, kFails };

  [[nodiscard]] bool passes() const { return kind == Kind::kPasses; }
  [[nodiscard]] bool hangs() const { return kind == Kind::kHangs; }
  // Such as "hangs" or "fails (VK_ERROR_UNKNOWN)".
  [[nodiscard]] std::string text() const;
  bool operator==(const Fate&) const = default;

  Kind kind = Kind::kPasses;
  std::string detail;  // the signal, exit status or result
};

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
