#include "layer/watching/watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "layer/support/guarded.h"

namespace whittle {
namespace {

using Seconds = std::chrono::duration<double>;

// Short of what would overflow the clock.
constexpr double kLongestTimeout = 1e8;
constexpr Duration kShortestSleep = std::chrono::milliseconds(5);
constexpr Duration kLongestBusySleep = std::chrono::milliseconds(250);
constexpr int kSleepsPerTimeout = 8;

struct Watches {
  std::mutex mutex;
  std::vector<Watch*> all;
};

Watches& watches() {
  static auto* const list = new Watches;  // exit must not destroy it
  return *list;
}

// Set once a Watch has been made, so that exit allocates nothing otherwise.
std::atomic<bool> any_watch = false;

// A signal handler may end the process or the thread while that holds the lock, and a fork lacks the thread that does.
std::unique_lock<std::mutex> lock_if_possible(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  for (int attempt = 0; attempt < 200 && !lock.try_lock(); ++attempt) std::this_thread::sleep_for(kShortestSleep);
  return lock;
}

[[gnu::destructor]] void at_exit() { Watch::remove_files_at_exit(); }

}  // namespace

Watch::Watch(Log& log, const IncidentStore& store, double timeout_seconds)
    : log_(log),
      store_(store),
      timeout_(std::chrono::ceil<Duration>(Seconds(std::min(timeout_seconds, kLongestTimeout)))) {
  {
    const std::lock_guard lock(watches().mutex);
    watches().all.push_back(this);
    any_watch = true;
  }
  // Made now, so that the first pipeline does not wait for the disk.
  guarded([&] { take(nullptr); });
}

Watch::~Watch() {
  {
    const std::scoped_lock lock(watches().mutex, mutex_);
    std::erase(watches().all, this);
    stopping_ = true;
  }
  changed_.notify_all();
  if (watchdog_.joinable()) watchdog_.join();
  for (const Flight& flight : flights_) flight.file.remove();
}

template <class Visit>
void Watch::visit_without_waiting(const Visit& visit) noexcept {
  if (!any_watch) return;
  const auto list_lock = lock_if_possible(watches().mutex);
  if (!list_lock) return;
  for (Watch* watch : watches().all) {
    if (watch->forked()) continue;
    if (const auto lock = lock_if_possible(watch->mutex_)) visit(*watch);
  }
}

void Watch::remove_files_at_exit() noexcept {
  visit_without_waiting([](Watch& watch) {
    watch.exiting_ = true;
    for (const Flight& flight : watch.flights_) {
      // An exit from inside the call is the driver's own, or the program's crash handler's.
      const bool fatal = flight.call && flight.thread == std::this_thread::get_id() && !os::is_handling_interrupt();
      if (!fatal) flight.file.remove();
    }
  });
}

void Watch::forget_calls_of_this_thread() noexcept {
  visit_without_waiting([](Watch& watch) {
    for (Flight& flight : watch.flights_) {
      if (!flight.call || flight.thread != std::this_thread::get_id() || flight.reporting) continue;
      flight.file.clear();
      flight.start.reset();
      flight.incident.reset();
      flight.call = nullptr;
    }
  });
}

Watch::Flight& Watch::take(const void* call) {
  const std::lock_guard lock(mutex_);
  const auto free = std::ranges::find(flights_, nullptr, &Flight::call);
  Flight& flight = free != flights_.end() ? *free : flights_.emplace_back(exiting_ ? std::filesystem::path() : folder_);
  flight.call = call;
  flight.thread = std::this_thread::get_id();
  return flight;
}

// The watchdog looks often enough that a new call need not wake it.
void Watch::begin(const void* call, std::uint64_t hash, std::span<const Code> code, std::string_view description) {
  if (forked()) return;
  Flight& flight = take(call);
  flight.file.write(code, description);
  const std::lock_guard lock(mutex_);
  flight.start = Clock::now();
  flight.watched = {};
  flight.hash = hash;
  // Not before it is needed: a program such as Chromium enters its sandbox only while it has no other thread.
  if (timeout_ > Duration() && !watchdog_.joinable()) watchdog_ = os::start_quiet_thread([this] { patrol(); });
}

std::uint64_t Watch::end(const void* call) {
  if (forked()) return 0;
  std::unique_lock lock(mutex_);
  const auto flight = std::ranges::find(flights_, call, &Flight::call);
  if (flight == flights_.end()) return 0;
  const Clock::time_point now = Clock::now();
  changed_.wait(lock, [&] { return !flight->reporting; });
  flight->start.reset();
  lock.unlock();
  flight->file.clear();
  if (flight->incident) {
    flight->incident->seconds = Seconds(now - flight->reported_start).count();
    guarded([&] { report_return(*flight->incident); });
    flight->incident.reset();
  }
  lock.lock();
  flight->call = nullptr;
  return flight->hash;
}

// The clock runs on while the process is stopped or in a debugger. So a sleep counts for no more than was asked for.
void Watch::patrol() {
  const Duration idle_sleep = std::max(timeout_ / kSleepsPerTimeout, kShortestSleep);
  const Duration busy_sleep = std::min(idle_sleep, kLongestBusySleep);
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    const bool busy = std::ranges::any_of(flights_, [](const Flight& flight) { return flight.start.has_value(); });
    if (changed_.wait_for(lock, busy ? busy_sleep : idle_sleep, [&] { return stopping_; })) return;
    const Clock::time_point now = Clock::now();
    for (Flight& flight : flights_) {
      if (!flight.start) continue;
      flight.watched = std::min(flight.watched + busy_sleep, now - *flight.start);
      if (flight.watched < timeout_) continue;
      flight.reported_start = *std::exchange(flight.start, std::nullopt);
      flight.reporting = true;
      lock.unlock();
      guarded([&] { report_hang(flight); });
      lock.lock();
      flight.reporting = false;
      changed_.notify_all();
    }
  }
}

void Watch::report_hang(Flight& flight) {
  Incident& incident = flight.incident.emplace(Incident::from_record(flight.file.read()));
  incident.status = kHung;
  incident.seconds = Seconds(timeout_).count();
  // Saved before it is judged, as the user may kill the program at any moment.
  const bool saved = store_.add(incident, Blow::kHang);
  incident.judge(kLoggedStages);
  if (saved) std::ignore = incident.save(store_.folder_of(incident.id));
  log_.write_from_own_thread(
      LogLevel::kError,
      fmt::format("{} has been in the driver for {:g} s, and may be hung\n{}{}", incident.command(), incident.seconds,
                  incident.stage_lines(kLoggedStages), store_.whereabouts(incident)));
}

void Watch::report_return(Incident& incident) {
  incident.status = kSlow;
  store_.quarantine().release(incident.id);
  std::ignore = store_.add(incident, std::nullopt);
  log_.write(LogLevel::kWarning, "slow-call",
             fmt::format("{} returned after {:.1f} s: incident {} was slow, not hung", incident.command(),
                         incident.seconds, incident.id));
}

}  // namespace whittle
