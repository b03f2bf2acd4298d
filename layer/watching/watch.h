// One device's calls in flight: each has a FlightFile, and a thread reports those that outlast hang_timeout.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "core/formats/flight_file.h"
#include "core/formats/store.h"
#include "layer/diagnostics/log.h"

namespace whittle {

class Watch {
 public:
  Watch(Log& log, const IncidentStore& store, double timeout_seconds);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // `call` is any address that is the call's own until it ends. Ending it gives `hash` back, or 0 if it did not begin.
  void begin(const void* call, std::uint64_t hash, std::span<const Code> code, std::string_view description);
  std::uint64_t end(const void* call);

  // Whether this process is a fork of the one that the files and the thread belong to.
  [[nodiscard]] bool forked() const { return os::process_id() != process_; }

  // For a process that exits without destroying its device.
  static void remove_files_at_exit() noexcept;
  // For a thread that is leaving its calls without returning from them.
  static void forget_calls_of_this_thread() noexcept;

 private:
  struct Flight {
    explicit Flight(const std::filesystem::path& folder) : file(folder) {}

    FlightFile file;
    // The rest is guarded by the mutex, apart from `incident`, which is the watchdog's while it is `reporting`.
    const void* call = nullptr;  // null if it is free
    std::uint64_t hash = 0;
    std::thread::id thread;
    std::optional<Clock::time_point> start;  // from when its record is whole until it is reported
    Duration watched{};                      // for how long of that the process is known to have been running
    bool reporting = false;
    Clock::time_point reported_start;
    std::optional<Incident> incident;
  };

  Flight& take(const void* call);
  template <class Visit>
  static void visit_without_waiting(const Visit& visit) noexcept;
  void patrol();
  void report_hang(Flight& flight);
  void report_return(Incident& incident);

  Log& log_;
  const IncidentStore& store_;
  const Duration timeout_;  // zero for none
  const int process_ = os::process_id();
  const std::filesystem::path folder_ = flight_folder();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Flight> flights_;  // as many as calls have ever run at once
  bool exiting_ = false;
  bool stopping_ = false;
  std::thread watchdog_;
};

}  // namespace whittle
