// Environment variables and child processes.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/system/spawn.h"
#include "support/files.h"

namespace whittle::test {

using os::Environment;

// Applies changes to this process, for as long as it lives.
class ScopedEnvironment {
 public:
  explicit ScopedEnvironment(const Environment& changes);
  ~ScopedEnvironment();
  ScopedEnvironment(const ScopedEnvironment&) = delete;
  ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;

 private:
  Environment before_;
};

struct ProcessOptions {
  Environment environment;
  std::string input;
  std::filesystem::path directory;  // empty: this process's
};

struct ProcessResult {
  int status = 0;  // the exit status, or 128 plus the signal that ended it
  bool timed_out = false;
  std::string out;
  std::string err;
};

// A running child, found through PATH, in a process group of its own that is killed with this object.
class Process {
 public:
  explicit Process(const std::vector<std::string>& command, const ProcessOptions& options = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }
  // What it has written so far.
  [[nodiscard]] std::string out() const { return read_file(streams_ / "out"); }
  [[nodiscard]] std::string err() const { return read_file(streams_ / "err"); }

  // Kills it once the limit has passed. Call it once.
  ProcessResult wait(std::chrono::milliseconds limit = std::chrono::minutes(10));

 private:
  TempDir streams_;
  pid_t pid_ = 0;
  bool running_ = true;
};

ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options = {});

}  // namespace whittle::test
