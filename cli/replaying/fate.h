// How a driver call ends in a process that is there to try it.
#pragma once

#include <cstdint>
#include <string>

#include "cli/support/child.h"

namespace whittle::cli {

// How a call ended. Equal fates mean the same kind of fault.
struct Fate {
  enum class Kind : std::uint8_t { kPasses, kHangs, kCrashes, kFails };

  [[nodiscard]] bool passes() const { return kind == Kind::kPasses; }
  [[nodiscard]] bool hangs() const { return kind == Kind::kHangs; }
  [[nodiscard]] std::string_view word() const;
  // Such as "hangs" or "fails (VK_ERROR_UNKNOWN)".
  [[nodiscard]] std::string text() const;
  bool operator==(const Fate&) const = default;

  Kind kind = Kind::kPasses;
  std::string detail;  // the signal, exit status or result
};

// The child ends itself, so that the time to start is not counted, and so that it cannot be orphaned for ever. A later
// call replaces the limit, and 0 lifts it.
void end_after(double seconds);

// Of a child that ended during a call.
Fate fate_of_death(const ChildResult& child);

}  // namespace whittle::cli
