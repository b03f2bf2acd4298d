#include "support/process.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace whittle::test {
namespace {

// Returns the changes that undo these.
Environment change_environment(const Environment& changes) {
  Environment before;
  for (const auto& [name, value] : changes) {
    const char* old = std::getenv(name.c_str());
    before[name] = old != nullptr ? std::optional<std::string>(old) : std::nullopt;
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }
  return before;
}

}  // namespace

ScopedEnvironment::ScopedEnvironment(const Environment& changes) : before_(change_environment(changes)) {}

ScopedEnvironment::~ScopedEnvironment() { change_environment(before_); }

Process::Process(const std::vector<std::string>& command, const ProcessOptions& options) {
  write_file(streams_ / "in", options.input);
  pid_ = os::spawn(command, {.environment = options.environment,
                             .directory = options.directory,
                             .input = streams_ / "in",
                             .output = streams_ / "out",
                             .errors = streams_ / "err",
                             .leads_group = true});
}

Process::~Process() {
  if (!running_) return;
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

ProcessResult Process::wait(std::chrono::milliseconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  ProcessResult result;
  int status = 0;
  while (waitpid(pid_, &status, result.timed_out ? 0 : WNOHANG) == 0) {
    result.timed_out = std::chrono::steady_clock::now() > deadline;
    if (result.timed_out) kill(-pid_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  running_ = false;
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  result.out = out();
  result.err = err();
  return result;
}

ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options) {
  return Process(command, options).wait();
}

}  // namespace whittle::test
