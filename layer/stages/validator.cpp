#include "stages/validator.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <thread>

#include "common/os.h"
#include "loader/hook.h"
#include "stages/stage.h"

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

Rules with_descriptor_layouts(Rules rules, [[maybe_unused]] const VkuInstanceDispatchTable& commands,
                              [[maybe_unused]] VkPhysicalDevice physical,
                              [[maybe_unused]] const VkDeviceCreateInfo& info) {
#ifdef VK_EXT_descriptor_heap
  const auto* features = find_in_chain<VkPhysicalDeviceDescriptorHeapFeaturesEXT>(info.pNext);
  if (!features || !features->descriptorHeap || !commands.GetPhysicalDeviceProperties2) return rules;
  VkPhysicalDeviceDescriptorHeapTensorPropertiesARM tensors = vku::InitStructHelper();
  VkPhysicalDeviceDescriptorHeapPropertiesEXT heaps =
      vku::InitStructHelper(has_extension(info, VK_ARM_TENSORS_EXTENSION_NAME) ? &tensors : nullptr);
  VkPhysicalDeviceProperties2 properties = vku::InitStructHelper(&heaps);
  commands.GetPhysicalDeviceProperties2(physical, &properties);
  const auto layout = [](VkDeviceSize size, VkDeviceSize alignment) {
    // The validator divides by it.
    return DescriptorLayout{static_cast<std::uint32_t>(size), std::max(static_cast<std::uint32_t>(alignment), 1U)};
  };
  rules.buffer_descriptor = layout(heaps.bufferDescriptorSize, heaps.bufferDescriptorAlignment);
  rules.image_descriptor = layout(heaps.imageDescriptorSize, heaps.imageDescriptorAlignment);
  rules.sampler_descriptor = layout(heaps.samplerDescriptorSize, heaps.samplerDescriptorAlignment);
  rules.tensor_descriptor = layout(tensors.tensorDescriptorSize, tensors.tensorDescriptorAlignment);
#endif
  return rules;
}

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
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> out_of_memory = false;
  const auto work = [&] {
    for (std::size_t i = next++; i < jobs.size(); i = next++) {
      const Stopwatch stopwatch(jobs[i]->time);
      if (!guarded([&] { jobs[i]->fault = find_fault(jobs[i]->words, rules_); })) out_of_memory = true;
    }
  };
  std::vector<std::jthread> helpers;
  for (std::size_t i = helpers_for(jobs); i > 0; --i) guarded([&] { helpers.emplace_back(work); });
  work();
  helpers.clear();
  if (out_of_memory) throw std::bad_alloc();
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
