// Running another program and waiting for it.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/support/messages.h"
#include "core/system/spawn.h"

namespace whittle::cli {

using os::Environment;

struct ChildOptions {
  Environment environment;
  // A child that is not interactive reads no input, has its output captured, and leads a process group of its own,
  // which ends with it. If this process is told to stop, it is killed and run_child() throws Interrupted. An
  // interactive one shares our streams and terminal, and is passed the signals meant for it.
  bool interactive = false;
  // In seconds, after which it is killed; 0 for none.
  double time_limit = 0;
  // Keeps one that is not interactive in our process group after all, for when whoever ran us may kill that.
  bool shares_group = false;
};

struct ChildResult {
  int process = 0;
  int status = 0;  // as a shell gives it: the exit status, or 128 plus the signal
  int signal = 0;  // that ended it, if one did
  bool timed_out = false;
  double seconds = 0;
  // For an interactive one: when this process was first asked to stop, and whether any that the child started live on.
  std::optional<std::chrono::system_clock::time_point> interrupted_at;
  bool has_survivors = false;
  std::string out;
  std::string err;

  // "exited with status 3", "was killed by signal 11 (Segmentation fault)" or "timed out".
  [[nodiscard]] std::string ending() const;
};

// Looks the program up in PATH. If it cannot be started, throws Error with the status that a shell would give.
ChildResult run_child(const std::vector<std::string>& command, const ChildOptions& options = {});

// Does the work in a copy of this process, which must have one thread. The copy shares our streams, and ends with us.
// The work must not throw.
ChildResult run_forked(const Environment& environment, const std::function<void()>& work);

// The command as it would be typed into a shell.
std::string shell_words(const std::vector<std::string>& command);

}  // namespace whittle::cli
