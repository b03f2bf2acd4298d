#include "layer/device/creation.h"

#include <fmt/format.h>
#include <vulkan/vk_enum_string_helper.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "layer/device/device.h"
#include "layer/diagnostics/faults.h"
#include "layer/stages/decide.h"

namespace whittle {
namespace {

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> serial;
  return serial.fetch_add(1, std::memory_order_relaxed);
}

bool is_out_of_memory(VkResult result) {
  return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

}  // namespace

Creation::Creation(Device& owner, Route way, std::uint32_t info_count, const void* create_infos,
                   const VkAllocationCallbacks* callbacks, void* results) noexcept
    : device(owner),
      route(way),
      count(info_count),
      serial(next_serial()),
      allocator(callbacks),
      original_infos(create_infos),
      infos(create_infos),
      handles(results) {}

bool Creation::has_result(std::uint32_t index) const {
  std::uint64_t handle = 0;
  std::memcpy(&handle, static_cast<const std::byte*>(handles) + index * sizeof handle, sizeof handle);
  return handle != 0;
}

void Creation::prepare() {
  collect();
  for (Stage& stage : stages) {
    for (const auto& addon : device.addons) addon->before_rewrite(*this, stage);
  }
  decide_stages({device.instance.settings, device.instance.log, device.instance.cache, device.validator}, stages);
  if (std::ranges::none_of(stages, &Stage::rewritten)) return;
  const void* copies = substitute();
  // The driver may have refused every substitute module.
  if (std::ranges::any_of(stages, &Stage::rewritten)) infos = copies;
}

VkResult Creation::begin() noexcept {
  const Stopwatch stopwatch(total_time_);
  if (!device.instance.log.guard("a call goes to the driver as the application gave it", [&] { prepare(); }))
    stages.clear();
  return attempt();
}

VkResult Creation::attempt() noexcept {
  VkResult result = VK_SUCCESS;
  device.tell_addons([&](Addon& addon) { result = std::min(result, addon.before_driver(*this)); });
  vetoed_ = result != VK_SUCCESS;
  // After a failure, whatever is not null gets destroyed, so it must not be left over from before the call.
  if (vetoed_ || substituted()) std::memset(handles, 0, count * sizeof(std::uint64_t));
  if (!vetoed_) {
    const Stopwatch stopwatch(driver_time_);
    result = call_driver(infos, handles);
  }
  device.tell_addons([&](Addon& addon) { addon.after_driver(*this, result); });
  return result;
}

// The batch is repeated whole, so that basePipelineIndex, linked shaders and an early return keep their meaning.
VkResult Creation::retry(VkResult rejection) noexcept {
  for (Stage& stage : stages) {
    if (!stage.rewritten()) continue;
    stage.fall_back({});
    stage.retried = true;
    stage.rejected = !has_result(stage.index);
  }
  destroy_results();
  infos = original_infos;
  const VkResult result = attempt();
  guarded([&] { explain_retry(rejection, result); });
  return result;
}

void Creation::explain_retry(VkResult rejection, VkResult result) {
  const Reason reason = because<Why::kCallRejected>(string_VkResult(rejection), string_VkResult(result));
  const bool suspect = result >= 0 && !is_out_of_memory(rejection);
  for (Stage& stage : stages) {
    if (!stage.retried) continue;
    stage.ruling.reason = stage.rejected ? reason : because<Why::kBatchRejected>();
    if (!stage.rejected) continue;
    if (suspect) {
      report_own_fault(device.instance.log, device.validator.rules(), stage, "driver-rejection", reason.text);
    } else if (device.instance.log.wants(LogLevel::kWarning)) {
      device.instance.log.write(LogLevel::kWarning, "driver-failure",
                                fmt::format("{}: {}", describe(stage), reason.text));
    }
  }
}

void Creation::log_outcomes() const {
  if (!device.instance.log.wants(LogLevel::kInfo)) return;
  for (const Stage& stage : stages) {
    device.instance.log.write(
        LogLevel::kInfo, "stage",
        fmt::format("{}: {}, {} to {} bytes{}{}", identify(stage), outcome_name(stage.ruling.outcome),
                    stage.original_words().size_bytes(), stage.driver_words().size_bytes(),
                    stage.ruling.reason.text.empty() ? "" : ": ", stage.ruling.reason.text));
  }
}

VkResult Creation::conclude(VkResult result) noexcept {
  if (result < 0 && substituted() && !vetoed_) {
    const Stopwatch stopwatch(total_time_);
    result = retry(result);
  }
  device.tell_addons([&](Addon& addon) { addon.finished(*this, result); });
  guarded([&] {
    log_outcomes();
    device.instance.report.write({route, serial, stages, total_time_ - driver_time_, driver_time_, result},
                                 device.instance.log);
  });
  return result;
}

}  // namespace whittle
