#pragma once

#include <chrono>

namespace whittle {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;

// Adds the time for which it lives to a total.
class Stopwatch {
 public:
  explicit Stopwatch(Duration& total) : total_(total) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += Clock::now() - start_; }

 private:
  Duration& total_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace whittle
