#include "cli/support/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "cli/support/messages.h"

namespace whittle::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kBarWidth = 30;
constexpr const char* kEraseLine = "\r\x1b[K";

}  // namespace

Progress::Progress(std::string label, std::size_t total)
    : label_(std::move(label)), total_(total), terminal_(isatty(STDERR_FILENO) != 0) {
  if (terminal_) draw({});
}

void Progress::advance(std::string_view detail) {
  const std::scoped_lock lock(mutex_);
  ++done_;
  if (std::chrono::steady_clock::now() - drawn_ >= (terminal_ ? 50ms : 10s)) draw(detail);
}

void Progress::erase() {
  const std::scoped_lock lock(mutex_);
  if (terminal_) std::fputs(kEraseLine, stderr);
}

void Progress::draw(std::string_view detail) {
  drawn_ = std::chrono::steady_clock::now();
  std::string text = fmt::format("{} {}", label_, done_);
  if (total_ != 0) {
    const std::string filled(kBarWidth * std::min(done_, total_) / total_, '#');
    text = fmt::format("{} [{:<{}}] {}/{}", label_, filled, kBarWidth, done_, total_);
  }
  if (!detail.empty()) text += " " + printable(detail);
  std::fputs((terminal_ ? kEraseLine + text : text + "\n").c_str(), stderr);
}

}  // namespace whittle::cli
