#include "cli/support/child.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>

#include "cli/support/files.h"

namespace whittle::cli {
namespace {

constexpr int kSignalStatus = 128;
constexpr int kNotFoundStatus = 127;
constexpr int kNotRunnableStatus = 126;

// While it lives, the signals that ask a process to stop, and SIGCHLD, wait for next().
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
    }
    // If our parent left it ignored, a child's exit status would be discarded.
    std::signal(SIGCHLD, SIG_DFL);
    sigaddset(&held_, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  [[nodiscard]] const sigset_t& before() const { return before_; }

  // The next request to stop, or one whose si_signo is 0. It returns soon in any case, since another thread may have
  // taken the SIGCHLD.
  [[nodiscard]] siginfo_t next(long nanoseconds = 20'000'000) const {
    const timespec patience{.tv_sec = 0, .tv_nsec = nanoseconds};
    siginfo_t info{};
    return sigtimedwait(&held_, &info, &patience) > 0 && info.si_signo != SIGCHLD ? info : siginfo_t{};
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

bool leads_group(const ChildOptions& options) { return !options.interactive && !options.shares_group; }

pid_t spawn(const std::vector<std::string>& command, const ChildOptions& options,
            const std::optional<ScratchFolder>& streams, const sigset_t& signal_mask) try {
  os::SpawnOptions how{
      .environment = options.environment, .leads_group = leads_group(options), .signal_mask = &signal_mask};
  if (streams) {
    how.input = "/dev/null";
    how.output = streams->path() / "out";
    how.errors = streams->path() / "err";
  }
  return os::spawn(command, how);
} catch (const std::system_error& error) {
  throw Error(error.what(),
              error.code() == std::errc::no_such_file_or_directory ? kNotFoundStatus : kNotRunnableStatus);
}

// The child is left to be reaped, so that its id, which is also its group's, cannot yet be reused.
bool has_ended(pid_t pid) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

// Reaps the adopted processes that have ended, but not `child`. Gives whether any process is left.
bool reap_orphans(pid_t child) {
  for (;;) {
    siginfo_t info{};
    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return false;
    if (info.si_pid == 0 || info.si_pid == child) return true;
    waitpid(info.si_pid, nullptr, 0);
  }
}

// After Ctrl-C or a kill, a wrapper script may end a moment before the program that it started.
void see_off_orphans(const HeldSignals& signals, ChildResult& result) {
  const auto now = std::chrono::system_clock::now();
  if (signals.next(0).si_signo != 0 && !result.interrupted_at) result.interrupted_at = now;
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::seconds(result.interrupted_at || result.signal != 0 ? 1 : 0);
  while (reap_orphans(0) && std::chrono::steady_clock::now() < deadline) std::ignore = signals.next();
  result.has_survivors = reap_orphans(0);
}

// `start_child` takes the signal mask for the child, and gives its process id.
ChildResult supervise(const ChildOptions& options, const std::function<pid_t(const sigset_t&)>& start_child) {
  const HeldSignals signals;
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
  if (options.interactive) prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t pid = start_child(signals.before());

  ChildResult result{.process = pid};
  int interruption = 0;
  while (!has_ended(pid) && interruption == 0) {
    result.timed_out = options.time_limit > 0 && elapsed() > options.time_limit;
    if (result.timed_out) break;
    const siginfo_t received = signals.next();
    if (options.interactive) reap_orphans(pid);
    if (received.si_signo == 0) continue;
    if (!result.interrupted_at) result.interrupted_at = std::chrono::system_clock::now();
    if (!options.interactive) {
      interruption = received.si_signo;
    } else if (received.si_code != SI_KERNEL) {  // the terminal signals the child itself
      kill(pid, received.si_signo);
    }
  }
  result.seconds = elapsed();
  kill(leads_group(options) ? -pid : pid, SIGKILL);
  int status = 0;
  waitpid(pid, &status, 0);
  if (interruption != 0) throw Interrupted(kSignalStatus + interruption);
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.status = result.signal != 0 ? kSignalStatus + result.signal : WEXITSTATUS(status);
  if (options.interactive) see_off_orphans(signals, result);
  return result;
}

}  // namespace

std::string ChildResult::ending() const {
  if (timed_out) return "timed out";
  if (signal != 0) return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", status);
}

ChildResult run_child(const std::vector<std::string>& command, const ChildOptions& options) {
  std::optional<ScratchFolder> streams;
  if (!options.interactive) streams.emplace();
  ChildResult result = supervise(options, [&](const sigset_t& mask) { return spawn(command, options, streams, mask); });
  if (streams) {
    result.out = read_file(streams->path() / "out");
    result.err = read_file(streams->path() / "err");
  }
  return result;
}

ChildResult run_forked(const Environment& environment, const std::function<void()>& work) {
  // Or the child would write it again.
  std::fflush(nullptr);
  return supervise({.shares_group = true}, [&](const sigset_t& mask) {
    const pid_t pid = fork();
    if (pid < 0) fail_with_errno("cannot start a process");
    if (pid != 0) return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    for (const auto& [name, value] : environment)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    // Unwinding would run the destructors of the parent's objects.
    [&]() noexcept { work(); }();
    std::exit(0);
  });
}

std::string shell_words(const std::vector<std::string>& command) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=,.:/@%";
  std::vector<std::string> words;
  for (const std::string& word : command) {
    const bool plain = !word.empty() && word.find_first_not_of(kPlain) == std::string::npos;
    words.push_back(plain ? word : fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''")));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace whittle::cli
