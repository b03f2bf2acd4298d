#include "layer/device/deferred.h"

#include "layer/support/guarded.h"

namespace whittle {

VkResult DeferredCreations::run(VkDeferredOperationKHR operation, std::unique_ptr<Creation> creation) noexcept {
  forget(operation);
  // Once the driver has deferred the call, it is too late to run out of memory.
  std::shared_ptr<Entry> entry;
  const bool registered = guarded([&] {
    entry = std::make_shared<Entry>();
    const std::lock_guard lock(mutex_);
    entries_[operation] = entry;
  });
  if (!registered) return creation->call_driver(creation->original_infos, creation->handles);

  const VkResult first = creation->begin();
  if (first == VK_OPERATION_DEFERRED_KHR) {
    const std::lock_guard lock(entry->mutex);
    entry->creation = std::move(creation);
    return first;
  }
  forget(operation);
  const VkResult result = creation->conclude(first);
  return first < 0 && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

VkResult DeferredCreations::settle(VkDeferredOperationKHR operation, VkResult driver_result) noexcept {
  if (driver_result == VK_NOT_READY) return driver_result;
  std::shared_ptr<Entry> entry;
  {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(operation);
    if (found == entries_.end()) return driver_result;
    entry = found->second;
  }
  const std::lock_guard lock(entry->mutex);
  if (entry->creation) {
    entry->driver_result = driver_result;
    entry->result = entry->creation->conclude(driver_result);
    entry->creation.reset();
  }
  // The operation may have been reused since, for a command that is not hooked.
  return driver_result == entry->driver_result ? entry->result : driver_result;
}

void DeferredCreations::forget(VkDeferredOperationKHR operation) noexcept {
  decltype(entries_)::node_type entry;  // destroyed outside the lock, as that calls the driver
  const std::lock_guard lock(mutex_);
  entry = entries_.extract(operation);
}

void DeferredCreations::clear() noexcept { entries_.clear(); }

}  // namespace whittle
