#include "cli/support/messages.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace whittle::cli {

void fail_with_errno(std::string_view what) { fail("{}: {}", what, std::generic_category().message(errno)); }

void say(std::string_view text) { std::fputs(("whittle: " + printable_lines(text) + "\n").c_str(), stderr); }

std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_bytes(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size < 1e3) return fmt::format("{} B", bytes);
  return size < 1e6 ? fmt::format("{:.1f} KB", size / 1e3) : fmt::format("{:.1f} MB", size / 1e6);
}

}  // namespace whittle::cli
