#include "layer/measure/readback.h"

#include <vulkan/vk_enum_string_helper.h>

#include <stdexcept>

namespace whittle {
namespace {

// Every device has coherent host-visible memory for buffers. Reading it is slow unless it is also cached.
std::uint32_t readable_memory_type(const Device& device, std::uint32_t allowed) {
  VkPhysicalDeviceMemoryProperties memory{};
  device.instance.next.GetPhysicalDeviceMemoryProperties(device.physical, &memory);
  constexpr VkMemoryPropertyFlags kNeeded = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkMemoryPropertyFlags wanted : {kNeeded | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kNeeded}) {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1U) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
  }
  throw std::runtime_error("the device has no memory that the host can read");
}

}  // namespace

void require_success(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error(std::string("the driver returned ") + string_VkResult(result));
}

void QueueFamilies::note(const VkDeviceCreateInfo& info) {
  for (const VkDeviceQueueCreateInfo& queues : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    for (std::uint32_t index = 0; index < queues.queueCount; ++index) {
      requested_.push_back({.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
                            .flags = queues.flags,
                            .queueFamilyIndex = queues.queueFamilyIndex,
                            .queueIndex = index});
    }
  }
}

void QueueFamilies::fetch(const Device& device) {
  const auto properties = enumerate(VkQueueFamilyProperties{},
                                    device.instance.next.GetPhysicalDeviceQueueFamilyProperties, device.physical);
  for (const VkDeviceQueueInfo2& info : requested_) {
    VkQueue queue = VK_NULL_HANDLE;
    if (info.flags == 0) {
      device.next.GetDeviceQueue(device.handle, info.queueFamilyIndex, info.queueIndex, &queue);
    } else {
      device.next.GetDeviceQueue2(device.handle, &info, &queue);
    }
    families_[queue] = {.index = info.queueFamilyIndex, .properties = properties.at(info.queueFamilyIndex)};
  }
}

const QueueFamily* QueueFamilies::find(VkQueue queue) const {
  const auto found = families_.find(queue);
  return found == families_.end() ? nullptr : &found->second;
}

Readback::Readback(const Device& device, std::uint32_t family, VkDeviceSize bytes) : device_(device), size_(bytes) {
  try {
    create(family);
  } catch (...) {
    destroy();
    throw;
  }
}

void Readback::create(std::uint32_t family) {
  // A command that fails leaves its output undefined.
  const auto make = [&]<class Info, class Handle>(Handle& member, auto command, const Info& info) {
    Handle made = VK_NULL_HANDLE;
    require_success(command(device_.handle, &info, nullptr, &made));
    member = made;
  };
  const VkuDeviceDispatchTable& next = device_.next;
  make(pool_, next.CreateCommandPool,
       VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family});
  make(fence_, next.CreateFence, VkFenceCreateInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  make(buffer_, next.CreateBuffer,
       VkBufferCreateInfo{
           .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size_, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs{};
  next.GetBufferMemoryRequirements(device_.handle, buffer_, &needs);
  make(memory_, next.AllocateMemory,
       VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                            .allocationSize = needs.size,
                            .memoryTypeIndex = readable_memory_type(device_, needs.memoryTypeBits)});
  require_success(next.BindBufferMemory(device_.handle, buffer_, memory_, 0));
  require_success(next.MapMemory(device_.handle, memory_, 0, VK_WHOLE_SIZE, 0, &mapped_));
}

void Readback::destroy() {
  device_.next.DestroyCommandPool(device_.handle, pool_, nullptr);
  device_.next.DestroyFence(device_.handle, fence_, nullptr);
  device_.next.DestroyBuffer(device_.handle, buffer_, nullptr);
  device_.next.FreeMemory(device_.handle, memory_, nullptr);
}

VkCommandBuffer Readback::record(const std::function<void(VkCommandBuffer)>& commands) const {
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_, .commandBufferCount = 1};
  VkCommandBuffer buffer = VK_NULL_HANDLE;
  require_success(device_.next.AllocateCommandBuffers(device_.handle, &allocation, &buffer));
  require_success(device_.set_loader_data(device_.handle, buffer));
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  require_success(device_.next.BeginCommandBuffer(buffer, &begin));
  commands(buffer);
  require_success(device_.next.EndCommandBuffer(buffer));
  return buffer;
}

void Readback::show_to_host(VkCommandBuffer commands) const {
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
  device_.next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier,
                                  0, nullptr, 0, nullptr);
}

}  // namespace whittle
