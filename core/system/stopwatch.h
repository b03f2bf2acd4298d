#pragma once

#include <chrono>
#include <cmath>

namespace whittle {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;

// Rounded to a tenth, as records give it.
inline double microseconds(std::chrono::duration<double, std::micro> time) {
  return std::round(time.count() * 10) / 10;
}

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
