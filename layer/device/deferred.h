// Creations that the driver has deferred. It may read their rewritten code at any time until they complete.
//
// An application must keep its arguments until it has learnt of completion, and learns of it only through three
// commands. So each of those first lets the creation conclude, while a retry with the originals is still possible.
#pragma once

#include <vulkan/vulkan.h>

#include <memory>
#include <mutex>
#include <unordered_map>

#include "layer/device/creation.h"

namespace whittle {

class DeferredCreations {
 public:
  // Runs a creation whose driver call was given `operation`, and keeps it if the driver defers.
  VkResult run(VkDeferredOperationKHR operation, std::unique_ptr<Creation> creation) noexcept;

  // Given what the driver says of the operation, concludes its creation if that is due. Gives what the application
  // should be told.
  VkResult settle(VkDeferredOperationKHR operation, VkResult driver_result) noexcept;

  // The application's arguments may be gone, so nothing is concluded.
  void forget(VkDeferredOperationKHR operation) noexcept;
  void clear() noexcept;

 private:
  struct Entry {
    std::mutex mutex;  // held while concluding, so that no other thread sees the operation complete meanwhile
    std::unique_ptr<Creation> creation;
    VkResult driver_result = VK_NOT_READY;
    VkResult result = VK_NOT_READY;
  };

  std::mutex mutex_;
  std::unordered_map<VkDeferredOperationKHR, std::shared_ptr<Entry>> entries_;
};

}  // namespace whittle
