// Whether a device's driver can be asked if it has a pipeline cached, with FAIL_ON_PIPELINE_COMPILE_REQUIRED.
#pragma once

#include <vulkan/utility/vk_dispatch_table.h>

#include <atomic>
#include <vector>

#include "core/settings/settings.h"
#include "layer/create_infos/chain_copy.h"

namespace whittle {

// False if the user wants rewritten code, to see, test or measure it, whatever the driver has cached.
bool prefers_driver_cache(const Settings& settings);

class CacheControl {
 public:
  // Enables pipelineCreationCacheControl in `info`, a shallow copy, if the driver offers it. If it throws, `info` is
  // as it was.
  void enable(const VkuInstanceDispatchTable& commands, VkPhysicalDevice physical, VkDeviceCreateInfo& info);

  [[nodiscard]] bool is_enabled() const { return state_ != State::kUnusable; }
  // Whether the driver really declines to compile. The first call tries that out.
  bool is_heeded(const VkuDeviceDispatchTable& commands, VkDevice device) noexcept;

 private:
  enum class State : std::uint8_t { kUnusable, kUntried, kUsable };

  // Gives false if an unknown structure stands in the way.
  template <class Features>
  bool switch_on(const void*& next);

  std::atomic<State> state_ = State::kUnusable;
  std::vector<const char*> extensions_;
  ChainCopy chain_;
  VkPhysicalDevicePipelineCreationCacheControlFeatures feature_ = vku::InitStructHelper();
};

}  // namespace whittle
