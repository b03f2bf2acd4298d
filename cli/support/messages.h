// Errors, warnings and the text in them.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "core/text/text.h"

namespace whittle::cli {

// A fault in what the user gave us. main() prints it.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, int status = 1) : std::runtime_error(message), status_(status) {}

  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

// The user asked this process to stop. It is no Error, so that only main() catches it.
struct Interrupted : std::exception {
  explicit Interrupted(int exit_status) : status(exit_status) {}

  int status;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

[[noreturn]] void fail_with_errno(std::string_view what);

// Writes "whittle: TEXT" to standard error, made printable.
void say(std::string_view text);

template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  say("warning: " + fmt::format(format, std::forward<Args>(args)...));
}

// printable() for each line, so that a message keeps its shape but cannot drive a terminal.
std::string printable_lines(std::string_view text);

// "1 module", "2 modules".
std::string count_of(std::size_t count, std::string_view noun);

// "812 B", "13.4 KB", "2.1 MB".
std::string format_bytes(std::uint64_t bytes);

}  // namespace whittle::cli
