#include "cli/replaying/fate.h"

#include <sys/resource.h>
#include <sys/time.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>

namespace whittle::cli {

std::string_view Fate::word() const {
  constexpr auto kWords = std::to_array<std::string_view>({"passes", "hangs", "crashes", "fails"});
  return kWords.at(static_cast<std::size_t>(kind));
}

std::string Fate::text() const { return detail.empty() ? std::string(word()) : fmt::format("{} ({})", word(), detail); }

void end_after(double seconds) {
  constexpr double kLongestLimit = 1e8;
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &alarm, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  const auto microseconds = static_cast<std::int64_t>(std::ceil(std::min(seconds, kLongestLimit) * 1e6));
  const itimerval timer{.it_value = {.tv_sec = microseconds / 1'000'000, .tv_usec = microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

Fate fate_of_death(const ChildResult& child) {
  if (child.timed_out || child.signal == SIGALRM) return {.kind = Fate::Kind::kHangs};
  if (child.signal == 0) return {Fate::Kind::kCrashes, fmt::format("exit status {}", child.status)};
  return {Fate::Kind::kCrashes, fmt::format("signal {}, {}", child.signal, strsignal(child.signal))};
}

}  // namespace whittle::cli
