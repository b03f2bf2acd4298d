#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>

namespace whittle::cli {

// Progress on standard error: a bar on a terminal, erased at the end; elsewhere a line every ten seconds.
// Any thread may advance it.
class Progress {
 public:
  // A total of 0 means that it is not known: only the count is shown.
  Progress(std::string label, std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  void advance(std::string_view detail = {});
  // Call before printing anything else; the bar comes back with the next step.
  void erase();

 private:
  void draw(std::string_view detail);

  std::string label_;
  std::size_t total_;
  std::size_t done_ = 0;
  bool terminal_;
  std::chrono::steady_clock::time_point drawn_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
};

}  // namespace whittle::cli
