#include "gpu/device.h"

#include <vulkan/vk_enum_string_helper.h>

#include <algorithm>
#include <stdexcept>
#include <string>

namespace gpu {
namespace {

Owned<VkInstance> create_instance(const DeviceOptions& options) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = options.api_version};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = options.instance_next,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = count(options.layers),
                                  .ppEnabledLayerNames = options.layers.data(),
                                  .enabledExtensionCount = count(options.instance_extensions),
                                  .ppEnabledExtensionNames = options.instance_extensions.data()};
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&info, nullptr, &instance), "vkCreateInstance");
  return {instance, [](VkInstance owned) { vkDestroyInstance(owned, nullptr); }};
}

Owned<VkDevice> create_device(VkPhysicalDevice physical, std::uint32_t version, std::uint32_t family,
                              const DeviceOptions& options) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                          .pNext = options.device_next,
                          .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queue,
                          .enabledExtensionCount = count(options.device_extensions),
                          .ppEnabledExtensionNames = options.device_extensions.data()};

  VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                       .pNext = version >= VK_API_VERSION_1_3 ? &v13 : nullptr};
  VkPhysicalDeviceVulkan11Features v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
  VkPhysicalDeviceFeatures2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &v11};
  if (options.core_features) {
    if (version >= VK_API_VERSION_1_2) {
      vkGetPhysicalDeviceFeatures2(physical, &all);
      (v12.pNext != nullptr ? v13.pNext : v12.pNext) = options.device_next;
      info.pNext = &v11;
    } else {
      vkGetPhysicalDeviceFeatures(physical, &all.features);
    }
    all.features.robustBufferAccess = VK_FALSE;
    v13.robustImageAccess = VK_FALSE;
    info.pEnabledFeatures = &all.features;
  }

  VkDevice device = VK_NULL_HANDLE;
  check(vkCreateDevice(physical, &info, nullptr, &device), "vkCreateDevice");
  return {device, [](VkDevice owned) { vkDestroyDevice(owned, nullptr); }};
}

}  // namespace

void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS) throw std::runtime_error(std::string(call) + " gave " + string_VkResult(result));
}

Device::Device(const DeviceOptions& options) : instance_(create_instance(options)) {
  const std::uint32_t family = choose_physical_device();
  vkGetPhysicalDeviceProperties(physical_, &properties_);
  device_ = create_device(physical_, std::min(options.api_version, properties_.apiVersion), family, options);
  vkGetDeviceQueue(get(), family, 0, &queue_);
  pool_ = create(vkCreateCommandPool, vkDestroyCommandPool,
                 {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family});
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(get(), &allocation, &commands_), "vkAllocateCommandBuffers");
}

std::uint32_t Device::choose_physical_device() {
  std::uint32_t size = 0;
  check(vkEnumeratePhysicalDevices(instance(), &size, nullptr), "vkEnumeratePhysicalDevices");
  std::vector<VkPhysicalDevice> devices(size);
  check(vkEnumeratePhysicalDevices(instance(), &size, devices.data()), "vkEnumeratePhysicalDevices");
  for (VkPhysicalDevice device : devices) {
    vkGetPhysicalDeviceQueueFamilyProperties(device, &size, nullptr);
    std::vector<VkQueueFamilyProperties> families(size);
    vkGetPhysicalDeviceQueueFamilyProperties(device, &size, families.data());
    constexpr VkQueueFlags kWanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    for (std::uint32_t family = 0; family < size; ++family) {
      if ((families[family].queueFlags & kWanted) != kWanted) continue;
      physical_ = device;
      return family;
    }
  }
  throw std::runtime_error("no Vulkan device can draw and compute");
}

void Device::run(const std::function<void(VkCommandBuffer)>& record) const {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vkBeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer");
  record(commands_);
  const VkMemoryBarrier written{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &written, 0, nullptr, 0,
                       nullptr);
  check(vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
  const VkSubmitInfo submit{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  check(vkQueueSubmit(queue_, 1, &submit, VK_NULL_HANDLE), "vkQueueSubmit");
  check(vkQueueWaitIdle(queue_), "vkQueueWaitIdle");
  check(vkResetCommandPool(get(), pool_.get(), 0), "vkResetCommandPool");
}

}  // namespace gpu
