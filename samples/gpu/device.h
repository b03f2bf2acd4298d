// An instance, a device and one queue. Every failure in these helpers is thrown as std::runtime_error.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

namespace gpu {

// Throws unless the result is VK_SUCCESS.
void check(VkResult result, const char* call);

// Owns a handle; get() gives it back.
template <typename Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

struct DeviceOptions {
  std::uint32_t api_version = VK_API_VERSION_1_3;
  std::vector<const char*> layers;
  std::vector<const char*> instance_extensions;
  std::vector<const char*> device_extensions;
  const void* instance_next = nullptr;
  void* device_next = nullptr;
  // Enables every core feature that the device has, apart from robust access, which changes the machine code.
  // Without it, only what device_next names is enabled.
  bool core_features = true;
};

// The first device that can draw and compute. What is made from it must be destroyed before it.
class Device {
 public:
  explicit Device(const DeviceOptions& options = {});

  [[nodiscard]] VkInstance instance() const { return instance_.get(); }
  [[nodiscard]] VkPhysicalDevice physical() const { return physical_; }
  [[nodiscard]] VkDevice get() const { return device_.get(); }
  [[nodiscard]] const VkPhysicalDeviceProperties& properties() const { return properties_; }

  // Records commands, submits them and waits, leaving their writes visible to the host. One thread at a time.
  void run(const std::function<void(VkCommandBuffer)>& record) const;

  template <typename Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <typename Handle>
  [[nodiscard]] Owned<Handle> own(Handle handle, Destroy<Handle> destroy) const {
    return {handle, [device = get(), destroy](Handle owned) { destroy(device, owned, nullptr); }};
  }

  template <typename Info, typename Handle>
  [[nodiscard]] Owned<Handle> create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                                     Destroy<Handle> destroy, const std::type_identity_t<Info>& info) const {
    Handle handle = VK_NULL_HANDLE;
    check(make(get(), &info, nullptr, &handle), "creating a Vulkan object");
    return own(handle, destroy);
  }

 private:
  std::uint32_t choose_physical_device();

  Owned<VkInstance> instance_;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties_{};
  Owned<VkDevice> device_;
  VkQueue queue_ = VK_NULL_HANDLE;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

template <typename Range>
std::uint32_t count(const Range& range) {
  return static_cast<std::uint32_t>(std::size(range));
}

}  // namespace gpu
