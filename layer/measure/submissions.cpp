// GPU time for each batch of command buffers. The layer puts a command buffer of its own at either end of the batch,
// each with a timestamp, and reads them once a fence says so. It never waits, so the program's pacing stays its own.
#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <list>
#include <mutex>

#include "layer/measure/addons.h"
#include "layer/measure/journal.h"
#include "layer/measure/readback.h"

namespace whittle {
namespace {

// Each takes one of the device's memory allocations, of which there may be only 4,096.
constexpr std::size_t kMostStopwatches = 256;
constexpr unsigned kTickBits = 64;

class GpuStopwatch {
 public:
  using Ticks = std::array<std::uint64_t, 2>;

  GpuStopwatch(const Device& device, const QueueFamily& queue_family)
      : family(queue_family), readback(device, family.index, sizeof(Ticks)), queries_(device) {
    const VkuDeviceDispatchTable& next = device.next;
    // Both stamps wait for all earlier work, so batches that overlap are not counted twice.
    constexpr VkPipelineStageFlagBits kLast = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
    start = readback.record([&](VkCommandBuffer commands) {
      next.CmdResetQueryPool(commands, queries_.pool, 0, 2);
      next.CmdWriteTimestamp(commands, kLast, queries_.pool, 0);
    });
    // Not vkGetQueryPoolResults, in which some drivers wait for the whole device.
    stop = readback.record([&](VkCommandBuffer commands) {
      next.CmdWriteTimestamp(commands, kLast, queries_.pool, 1);
      next.CmdCopyQueryPoolResults(commands, queries_.pool, 0, 2, readback.buffer(), 0, sizeof(std::uint64_t),
                                   VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
      readback.show_to_host(commands);
    });
  }

  [[nodiscard]] std::uint64_t elapsed_ticks() const {
    Ticks ticks{};
    std::memcpy(ticks.data(), readback.bytes().data(), sizeof ticks);
    return (ticks[1] - ticks[0]) & (UINT64_MAX >> (kTickBits - family.properties.timestampValidBits));
  }

  const QueueFamily& family;
  Readback readback;
  VkCommandBuffer start = VK_NULL_HANDLE;
  VkCommandBuffer stop = VK_NULL_HANDLE;

 private:
  struct Queries {
    explicit Queries(const Device& owner) : device(owner) {
      const VkQueryPoolCreateInfo info{
          .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
      require_success(device.next.CreateQueryPool(device.handle, &info, nullptr, &pool));
    }
    Queries(const Queries&) = delete;
    Queries& operator=(const Queries&) = delete;
    ~Queries() { device.next.DestroyQueryPool(device.handle, pool, nullptr); }

    const Device& device;
    VkQueryPool pool = VK_NULL_HANDLE;
  } queries_;
};

// A stopwatch is spliced from list to list, which cannot fail, and only the thread that holds it uses it.
using Stopwatches = std::list<GpuStopwatch>;

// What differs between vkQueueSubmit and vkQueueSubmit2.
auto command_buffers(VkSubmitInfo& batch) { return std::tie(batch.pCommandBuffers, batch.commandBufferCount); }
auto command_buffers(VkSubmitInfo2& batch) { return std::tie(batch.pCommandBufferInfos, batch.commandBufferInfoCount); }

VkCommandBuffer entry_for(const VkSubmitInfo& /*batch*/, VkCommandBuffer commands) { return commands; }
VkCommandBufferSubmitInfo entry_for(const VkSubmitInfo2& /*batch*/, VkCommandBuffer commands) {
  return {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = commands};
}

bool takes_more(const VkSubmitInfo& batch) {
  const auto* protection = find_in_chain<VkProtectedSubmitInfo>(batch.pNext);
  return !(protection && protection->protectedSubmit) && !find_in_chain<VkDeviceGroupSubmitInfo>(batch.pNext);
}
bool takes_more(const VkSubmitInfo2& batch) { return (batch.flags & VK_SUBMIT_PROTECTED_BIT) == 0; }

class SubmissionTimer final : public Addon {
 public:
  explicit SubmissionTimer(Device& device) : device_(device), journal_(device.instance) {}

  ~SubmissionTimer() override {
    // The application has waited for its own work, but not for the layer's fences.
    if (!running_.empty()) device_.next.DeviceWaitIdle(device_.handle);
    collect();
  }

  void configure(VkDeviceCreateInfo& info) override { families_.note(info); }

  void started() override {
    families_.fetch(device_);
    submit_ = device_.hook("vkQueueSubmit", submit<&SubmissionTimer::submit_, VkSubmitInfo>);
    submit2_ = device_.hook("vkQueueSubmit2", submit<&SubmissionTimer::submit2_, VkSubmitInfo2>);
    submit2_khr_ = device_.hook("vkQueueSubmit2KHR", submit<&SubmissionTimer::submit2_khr_, VkSubmitInfo2>);
    // A program's last submissions are read here, if it never destroys its device.
    wait_queue_ = device_.hook("vkQueueWaitIdle", wait<&SubmissionTimer::wait_queue_, VkQueue>);
    wait_device_ = device_.hook("vkDeviceWaitIdle", wait<&SubmissionTimer::wait_device_, VkDevice>);
    wait_fences_ = device_.hook(
        "vkWaitForFences",
        wait<&SubmissionTimer::wait_fences_, VkDevice, std::uint32_t, const VkFence*, VkBool32, std::uint64_t>);
  }

 private:
  template <auto kNext, class Batch>
  static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, std::uint32_t count, const Batch* batches,
                                               VkFence fence) {
    SubmissionTimer& self = *Device::of(queue).addon<SubmissionTimer>();
    self.collect();
    std::vector<Batch> copies;
    std::list<std::vector<decltype(entry_for(*batches, nullptr))>> arrays;
    Stopwatches taken;
    const bool timed = guarded([&] {
      copies.assign(batches, batches + count);
      for (Batch& batch : copies) {
        auto [array, size] = command_buffers(batch);
        if (size == 0 || !self.take(queue, takes_more(batch), taken)) continue;
        auto& longer = arrays.emplace_back(1, entry_for(batch, taken.back().start));
        longer.insert(longer.end(), array, array + size);
        longer.push_back(entry_for(batch, taken.back().stop));
        array = longer.data();
        size += 2;
      }
    });
    const VkResult result = (self.*kNext)(queue, count, timed ? copies.data() : batches, fence);
    self.put_back(queue, taken, timed && result == VK_SUCCESS);
    return result;
  }

  template <auto kNext, class Handle, class... Arguments>
  static VKAPI_ATTR VkResult VKAPI_CALL wait(Handle handle, Arguments... arguments) {
    SubmissionTimer& self = *Device::of(handle).template addon<SubmissionTimer>();
    const VkResult result = (self.*kNext)(handle, arguments...);
    self.collect();
    return result;
  }

  // Adds a stopwatch to `taken`, if the batch can be timed.
  bool take(VkQueue queue, bool has_room, Stopwatches& taken) {
    const QueueFamily* family = families_.find(queue);
    // The others run no shaders.
    if (!family || (family->properties.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) == 0) return false;
    if (family->properties.timestampValidBits == 0) return pass_over("their queue has no timestamps");
    if (!has_room) return pass_over("they are protected, or for a device group");
    {
      const std::lock_guard lock(mutex_);
      const auto spare =
          std::ranges::find_if(spare_, [&](const GpuStopwatch& one) { return one.family.index == family->index; });
      if (spare != spare_.end()) {
        taken.splice(taken.end(), spare_, spare);
        return true;
      }
    }
    if (made_ >= kMostStopwatches) return pass_over("too many were in flight at once");
    ++made_;
    try {
      taken.emplace_back(device_, *family);
    } catch (const std::runtime_error& error) {
      return pass_over(error.what());
    }
    return true;
  }

  [[nodiscard]] bool pass_over(std::string_view reason) const {
    journal_.note(fmt::format("GPU time leaves out some submissions: {}", reason));
    return false;
  }

  // The application may reset its own fence at any time, so each stopwatch gets one, in an empty submission.
  void put_back(VkQueue queue, Stopwatches& taken, bool submitted) noexcept {
    if (submitted) {
      // One whose fence cannot be submitted is never read, and stays running.
      for (const GpuStopwatch& stopwatch : taken)
        device_.next.QueueSubmit(queue, 0, nullptr, stopwatch.readback.fence());
    }
    const std::lock_guard lock(mutex_);
    Stopwatches& list = submitted ? running_ : spare_;
    list.splice(list.end(), taken);
  }

  void collect() noexcept {
    Stopwatches running;
    Stopwatches finished;
    {
      const std::lock_guard lock(mutex_);
      running.swap(running_);
    }
    for (auto next = running.begin(); next != running.end();) {
      const auto stopwatch = next++;
      VkFence fence = stopwatch->readback.fence();
      if (device_.next.GetFenceStatus(device_.handle, fence) != VK_SUCCESS) continue;
      if (device_.next.ResetFences(device_.handle, 1, &fence) != VK_SUCCESS) continue;
      const double nanoseconds =
          static_cast<double>(stopwatch->elapsed_ticks()) * device_.properties.limits.timestampPeriod;
      guarded([&] {
        journal_.write("submission", [&](JsonWriter& out) { out.member("gpu_us", std::round(nanoseconds) / 1e3); });
      });
      finished.splice(finished.end(), running, stopwatch);
    }
    const std::lock_guard lock(mutex_);
    running_.splice(running_.begin(), running);
    spare_.splice(spare_.end(), finished);
  }

  Device& device_;
  Journal journal_;
  QueueFamilies families_;
  std::atomic<std::size_t> made_ = 0;
  std::mutex mutex_;
  Stopwatches running_;
  Stopwatches spare_;

  PFN_vkQueueSubmit submit_ = nullptr;
  PFN_vkQueueSubmit2 submit2_ = nullptr;
  PFN_vkQueueSubmit2 submit2_khr_ = nullptr;
  PFN_vkQueueWaitIdle wait_queue_ = nullptr;
  PFN_vkDeviceWaitIdle wait_device_ = nullptr;
  PFN_vkWaitForFences wait_fences_ = nullptr;
};

}  // namespace

std::unique_ptr<Addon> make_submission_timer(Device& device) {
  return device.instance.settings.measure_dir.empty() ? nullptr : std::make_unique<SubmissionTimer>(device);
}

}  // namespace whittle
