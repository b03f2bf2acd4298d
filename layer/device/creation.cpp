#include "layer/device/creation.h"

#include <fmt/format.h>
#include <vulkan/vk_enum_string_helper.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>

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

bool is_substituted(const Stage& stage) { return stage.rewritten() || is_translated(stage); }

// Whether the driver would, or might, get something else than the application gave.
bool is_at_stake(const Stage& stage) { return !stage.decided || is_substituted(stage); }

Workshop workshop_of(Device& device) {
  return {device.instance.settings, device.instance.log, device.instance.cache, device.validator, device.compiler};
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

// After a failure there are no stages, which leaves the later steps nothing to do.
template <class Step>
void Creation::prepare(const Step& step) noexcept {
  if (device.instance.log.guard("a call goes to the driver as the application gave it", step)) return;
  stages.clear();
  infos = original_infos;
}

void Creation::read_stages() {
  collect();
  for (Stage& stage : stages) {
    for (const auto& addon : device.addons) addon->before_rewrite(*this, stage);
  }
}

void Creation::rewrite_stages() {
  if (!std::exchange(all_decided_, true)) decide_stages(workshop_of(device), stages);
  if (substituted() || std::ranges::none_of(stages, is_substituted)) return;
  const void* copies = substitute();
  // The driver may have refused every substitute module.
  if (std::ranges::any_of(stages, is_substituted)) infos = copies;
}

VkResult Creation::begin() noexcept {
  const Stopwatch stopwatch(total_time_);
  prepare([&] { read_stages(); });
  from_driver_cache_ = take_from_driver_cache();
  if (from_driver_cache_) return VK_SUCCESS;
  prepare([&] { rewrite_stages(); });
  return attempt();
}

// Gives whether every result is made. Questions take the batch whole and keep all of it or nothing, so that
// basePipelineIndex keeps its meaning. What the driver had, it finds again for the real call.
bool Creation::take_from_driver_cache() noexcept {
  if (!device.cache_control.is_enabled() || stages.empty() || !can_ask()) return false;
  prepare([&] { decide_without_optimizer(workshop_of(device), stages); });
  if (std::ranges::none_of(stages, is_at_stake)) return false;
  if (!device.cache_control.is_heeded(device.next, device.handle)) return false;
  // Code that was rewritten before has most likely been compiled too, and then one call does it.
  if (std::ranges::all_of(stages, &Stage::decided)) {
    prepare([&] { rewrite_stages(); });
    if (!substituted()) return false;
    const bool complete = ask();
    if (complete && !is_deferrable()) return true;
    destroy_results();
    if (complete) return false;
  }
  return ask_for_originals();
}

// Leaves alone the stages of each pipeline that the driver has.
bool Creation::ask_for_originals() noexcept {
  struct SetAside {
    Stage* stage;
    Ruling ruling;
    bool decided;
    bool cached;
  };
  std::vector<SetAside> set_aside;
  prepare([&] {
    set_aside.reserve(stages.size());
    for (Stage& stage : stages) {
      if (!is_at_stake(stage)) continue;
      set_aside.push_back({&stage, std::exchange(stage.ruling, {.reason = because<Why::kAskingDriver>()}),
                           std::exchange(stage.decided, true), std::exchange(stage.cached, false)});
    }
  });
  if (stages.empty()) return false;

  const void* const copies = std::exchange(infos, original_infos);
  const bool complete = ask();
  const auto is_cached = [&](const SetAside& entry) { return has_result(entry.stage->index); };
  if (std::ranges::none_of(set_aside, is_cached)) infos = copies;
  prepare([&] {
    for (SetAside& entry : set_aside) {
      if (is_cached(entry)) {
        entry.stage->ruling.reason = because<Why::kDriverCached>();
      } else {
        entry.stage->ruling = std::move(entry.ruling);
        entry.stage->decided = entry.decided;
        entry.stage->cached = entry.cached;
      }
    }
  });
  if (complete && !is_deferrable()) return true;
  destroy_results();
  return false;
}

// An error counts as a miss: the real call meets it again, and deals with it.
bool Creation::ask() noexcept {
  asking_ = true;
  const VkResult result = attempt();
  asking_ = false;
  return result == VK_SUCCESS;
}

VkResult Creation::attempt() noexcept {
  ++attempts_;
  VkResult result = VK_SUCCESS;
  device.tell_addons([&](Addon& addon) { result = std::min(result, addon.before_driver(*this)); });
  vetoed_ = result != VK_SUCCESS;
  // After a failure, whatever is not null gets destroyed, so it must not be left over from before the call.
  if (vetoed_ || asking_ || substituted()) std::memset(handles, 0, count * sizeof(std::uint64_t));
  if (!vetoed_) {
    const Stopwatch stopwatch(driver_time_);
    result = asking_ ? ask_driver() : call_driver(infos, handles);
  }
  device.tell_addons([&](Addon& addon) { addon.after_driver(*this, result); });
  return result;
}

// The batch is repeated whole, so that basePipelineIndex, linked shaders and an early return keep their meaning.
VkResult Creation::retry(VkResult rejection) noexcept {
  for (Stage& stage : stages) {
    if (!is_substituted(stage)) continue;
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
    // A translated identifier leaves no code to save.
    if (suspect && !stage.ruling.words.empty()) {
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
  // The call that filled the driver's cache has left its notes, but they may have been overwritten since.
  if (substituted() && (!from_driver_cache_ || device.lacks_identity_notes)) guarded([&] { note_results(); });
  device.tell_addons([&](Addon& addon) { addon.finished(*this, result); });
  guarded([&] {
    log_outcomes();
    device.instance.report.write({route, serial, stages, total_time_ - driver_time_, driver_time_, result},
                                 device.instance.log);
  });
  return result;
}

}  // namespace whittle
