#include "incidents/watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "loader/hook.h"

namespace whittle {
namespace {

using Seconds = std::chrono::duration<double>;

// Short of what would overflow the clock.
constexpr double kLongestTimeout = 1e8;
constexpr std::chrono::milliseconds kShortestSleep(5);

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

// exit() may be called from a signal handler, on the thread that holds the lock, or in a fork that lacks that thread.
std::unique_lock<std::mutex> lock_at_exit(std::mutex& mutex) {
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
  if (timeout_seconds > 0) guarded([&] { watchdog_ = os::start_quiet_thread([this] { patrol(); }); });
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

void Watch::remove_files_at_exit() noexcept {
  if (!any_watch) return;
  const auto list_lock = lock_at_exit(watches().mutex);
  if (!list_lock) return;
  for (Watch* watch : watches().all) {
    if (watch->forked()) continue;
    const auto lock = lock_at_exit(watch->mutex_);
    if (!lock) continue;
    watch->exiting_ = true;
    for (const Flight& flight : watch->flights_) {
      // An exit from inside the call is the driver's own, or the program's crash handler's.
      const bool fatal = flight.call && flight.thread == std::this_thread::get_id() && !os::is_handling_interrupt();
      if (!fatal) flight.file.remove();
    }
  }
}

Watch::Flight& Watch::take(const void* call) {
  const std::lock_guard lock(mutex_);
  const auto free = std::ranges::find(flights_, nullptr, &Flight::call);
  Flight& flight = free != flights_.end() ? *free : flights_.emplace_back(exiting_ ? std::filesystem::path() : folder_);
  flight.call = call;
  flight.thread = std::this_thread::get_id();
  return flight;
}

// The watchdog never sleeps for longer than the timeout, so a new call need not wake it.
void Watch::begin(const void* call, std::span<const Code> code, std::string_view description) {
  if (forked()) return;
  Flight& flight = take(call);
  flight.file.write(code, description);
  const std::lock_guard lock(mutex_);
  flight.start = Clock::now();
}

void Watch::end(const void* call) {
  if (forked()) return;
  std::unique_lock lock(mutex_);
  const auto flight = std::ranges::find(flights_, call, &Flight::call);
  if (flight == flights_.end()) return;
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
}

void Watch::patrol() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    Flight* oldest = nullptr;
    for (Flight& flight : flights_) {
      if (flight.start && (!oldest || *flight.start < *oldest->start)) oldest = &flight;
    }
    const Clock::time_point now = Clock::now();
    if (!oldest || now < *oldest->start + timeout_) {
      changed_.wait_until(lock, std::max((oldest ? *oldest->start : now) + timeout_, now + kShortestSleep));
      continue;
    }
    oldest->reported_start = *std::exchange(oldest->start, std::nullopt);
    oldest->reporting = true;
    lock.unlock();
    guarded([&] { report_hang(*oldest); });
    lock.lock();
    oldest->reporting = false;
    changed_.notify_all();
  }
}

void Watch::report_hang(Flight& flight) {
  Incident& incident = flight.incident.emplace(Incident::from_record(flight.file.read()));
  incident.status = kHung;
  incident.seconds = Seconds(timeout_).count();
  // Saved before it is judged, as the user may kill the program at any moment.
  const bool saved = store_.add(incident);
  incident.judge(kLoggedStages);
  if (saved) std::ignore = incident.save(store_.folder_of(incident.id));
  log_.write(LogLevel::kError, "hung-call",
             fmt::format("{} has been in the driver for {:g} s, and may be hung\n{}{}", incident.command(),
                         incident.seconds, incident.stage_lines(kLoggedStages), store_.whereabouts(incident)));
}

void Watch::report_return(Incident& incident) {
  incident.status = kSlow;
  store_.release(incident.id);
  std::ignore = store_.add(incident);
  log_.write(LogLevel::kWarning, "slow-call",
             fmt::format("{} returned after {:.1f} s: incident {} was slow, not hung", incident.command(),
                         incident.seconds, incident.id));
}

}  // namespace whittle
