// What the layer needs to run commands of its own on an application's queue, and to read their results.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "layer/device/device.h"
#include "layer/support/enumerate.h"

namespace whittle {

// Throws std::runtime_error unless the result is VK_SUCCESS.
void require_success(VkResult result);

struct QueueFamily {
  std::uint32_t index = 0;
  VkQueueFamilyProperties properties{};
};

// Vulkan has no query for a queue's family, so each queue that the application asked for is fetched here too.
class QueueFamilies {
 public:
  // For Addon::configure() and started().
  void note(const VkDeviceCreateInfo& info);
  void fetch(const Device& device);

  // Null for a queue that is unknown.
  [[nodiscard]] const QueueFamily* find(VkQueue queue) const;

 private:
  std::vector<VkDeviceQueueInfo2> requested_;
  std::unordered_map<VkQueue, QueueFamily> families_;
};

// Command buffers, a buffer that they may copy to, and a fence. Failures are thrown. One thread at a time.
class Readback {
 public:
  Readback(const Device& device, std::uint32_t family, VkDeviceSize bytes);
  Readback(const Readback&) = delete;
  Readback& operator=(const Readback&) = delete;
  // Its commands must not be pending.
  ~Readback() { destroy(); }

  // A new command buffer, which may be submitted again and again.
  [[nodiscard]] VkCommandBuffer record(const std::function<void(VkCommandBuffer)>& commands) const;
  // Records the barrier that must follow the copies to buffer().
  void show_to_host(VkCommandBuffer commands) const;

  [[nodiscard]] VkBuffer buffer() const { return buffer_; }
  [[nodiscard]] VkFence fence() const { return fence_; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return {static_cast<const std::byte*>(mapped_), size_}; }

 private:
  void create(std::uint32_t family);
  void destroy();

  const Device& device_;
  std::size_t size_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
  void* mapped_ = nullptr;
};

}  // namespace whittle
