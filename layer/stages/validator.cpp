#include "layer/stages/validator.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <thread>

#include "core/system/os.h"
#include "core/system/stopwatch.h"
#include "layer/stages/quick_check.h"
#include "layer/support/guarded.h"

namespace whittle {
namespace {

// Searching this many takes a few microseconds. Older verdicts are in the disk cache.
constexpr std::size_t kRemembered = 4096;

// Validating this much takes about four milliseconds. Below it a helper gains little, and on a busy machine the call
// waits for the helper's turn on a processor.
constexpr std::size_t kBytesPerThread = std::size_t{64} << 10U;
// The application is probably compiling on other threads too.
constexpr std::size_t kMaxThreads = 4;

// `jobs` is sorted, largest first. Helpers can take only what the largest job leaves.
std::size_t helpers_for(std::span<Validator::Job* const> jobs) {
  std::size_t bytes = 0;
  for (const Validator::Job* job : jobs.subspan(1)) bytes += job->words.size_bytes();
  const std::size_t wanted = std::min({bytes / kBytesPerThread, jobs.size() - 1, kMaxThreads - 1});
  return wanted == 0 ? 0 : std::min<std::size_t>(wanted, os::processor_count() - 1);
}

}  // namespace

Validator::Validator(const Rules& rules) : rules_(rules), identity_(digest(fingerprint(rules))) {}

void Validator::validate(std::span<Job> jobs) {
  std::map<Digest, std::vector<Job*>> by_code;
  for (Job& job : jobs) {
    const Digest code = digest(job.words);
    if (!has_passed(code)) by_code[code].push_back(&job);
  }
  if (by_code.empty()) return;

  std::vector<Job*> distinct;
  distinct.reserve(by_code.size());
  for (const auto& [code, equal] : by_code) distinct.push_back(equal.front());
  std::ranges::sort(distinct, std::greater(), [](const Job* job) { return job->words.size(); });
  run(distinct);
  for (const auto& [code, equal] : by_code) {
    if (!equal.front()->fault) note_passed(code);
    for (Job* job : std::span(equal).subspan(1)) job->fault = equal.front()->fault;
  }
}

void Validator::run(std::span<Job* const> jobs) const {
  // Helpers use nothing on this thread's stack, which is gone if the thread is ended meanwhile.
  struct Shared {
    Rules rules;
    std::vector<std::exception_ptr> failures;
    std::atomic<std::size_t> next = 0;
  };
  const auto shared = std::make_shared<Shared>(rules_, std::vector<std::exception_ptr>(jobs.size()));
  const auto work = [shared, jobs] {
    for (std::size_t i = shared->next++; i < jobs.size(); i = shared->next++) {
      const Stopwatch stopwatch(jobs[i]->time);
      shared->failures[i] = failure_of([&] {
        if (!passes_validator(jobs[i]->words, shared->rules))
          jobs[i]->fault = find_fault(jobs[i]->words, shared->rules);
      });
    }
  };
  std::vector<std::thread> helpers(helpers_for(jobs));
  for (std::thread& helper : helpers) guarded([&] { helper = os::start_quiet_thread(work); });
  work();
  for (std::thread& helper : helpers) {
    if (helper.joinable()) helper.join();
  }
  for (const std::exception_ptr& failure : shared->failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

bool Validator::has_passed(const Digest& code) {
  const std::lock_guard lock(mutex_);
  return std::ranges::find(passed_, code) != passed_.end();
}

void Validator::note_passed(const Digest& code) {
  const std::lock_guard lock(mutex_);
  if (passed_.size() < kRemembered) {
    passed_.push_back(code);
  } else {
    passed_[oldest_++ % kRemembered] = code;
  }
}

}  // namespace whittle
