// Validates rewritten code under one device's rules, and remembers the most recent code that passed.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/text/hash.h"
#include "whittle/validate.h"

namespace whittle {

class Validator {
 public:
  struct Job {
    std::span<const std::uint32_t> words;
    std::optional<std::string> fault;
    std::chrono::steady_clock::duration time{};  // zero if the verdict was known
  };

  explicit Validator(const Rules& rules);

  [[nodiscard]] const Rules& rules() const { return rules_; }
  // Of the rules and the validator's version.
  [[nodiscard]] const Digest& identity() const { return identity_; }

  // Equal jobs are validated once, and large ones side by side. Any thread may call it. If it throws, no job has a
  // verdict.
  void validate(std::span<Job> jobs);

 private:
  bool has_passed(const Digest& code);
  void note_passed(const Digest& code);
  void run(std::span<Job* const> jobs) const;

  Rules rules_;
  Digest identity_;
  std::mutex mutex_;
  std::vector<Digest> passed_;  // a ring, so that memory stays flat
  std::size_t oldest_ = 0;
};

}  // namespace whittle
