#include <algorithm>
#include <csignal>
#include <initializer_list>

#include "cli/run/aftermath.h"
#include "core/formats/store.h"

namespace whittle::cli {
namespace {

using Time = std::chrono::system_clock::time_point;

// Whoever interrupts a call that is older than this may have taken it for hung.
constexpr std::chrono::seconds kPatience(2);

// A wrapper script passes its program's signal on as 128 plus the number.
bool ended_by(const ChildResult& child, std::initializer_list<int> signals) {
  constexpr int kSignalStatus = 128;
  return std::ranges::count(signals, child.status - kSignalStatus) > 0;
}

std::optional<Blow> cause_of(const Incident& incident, const ChildResult& child, Time end) {
  const Time begun{std::chrono::milliseconds(incident.time_ms)};
  const bool from_this_run = end - begun < std::chrono::duration<double>(child.seconds) + kPatience;
  if (!from_this_run) return Blow::kDeath;
  if (ended_by(child, {SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE, SIGTRAP})) return Blow::kCrash;
  const bool interrupted = child.interrupted_at || ended_by(child, {SIGINT, SIGTERM, SIGHUP, SIGQUIT});
  const bool finished = child.status == 0 && incident.process == child.process;
  if ((interrupted || finished) && child.interrupted_at.value_or(end) - begun < kPatience) return std::nullopt;
  return Blow::kDeath;
}

}  // namespace

void report_death(const ChildResult& child) {
  const Time end = std::chrono::system_clock::now();
  const IncidentStore store;
  for (const Incident& incident : store.recover([&](const Incident& one) { return cause_of(one, child, end); })) {
    say(store.obituary(incident));
  }
}

}  // namespace whittle::cli
