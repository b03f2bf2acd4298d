// Presented frames: their times, their pixels, and the end of a program that would run for ever. A frame is one call
// of vkQueuePresentKHR, and a process counts them from 1 across all its devices.
#include <fmt/format.h>
#include <vulkan/vk_enum_string_helper.h>

#include <atomic>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "core/shaders/stage.h"
#include "layer/create_infos/chain_copy.h"
#include "layer/measure/addons.h"
#include "layer/measure/journal.h"
#include "layer/measure/pixmap.h"
#include "layer/measure/readback.h"
#include "layer/watching/watch.h"

namespace whittle {
namespace {

struct Swapchain {
  VkFormat format{};
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::string obstacle;  // why its images cannot be copied, if they cannot

  bool operator==(const Swapchain&) const = default;
};

std::set<std::uint64_t> frames_to_capture(Instance& instance) {
  const auto complain = [&](const std::string& text) {
    instance.log.write(LogLevel::kError, "bad-setting",
                       fmt::format("setting 'capture_frames' {}; it is ignored", text));
    return std::set<std::uint64_t>();
  };
  std::set<std::uint64_t> numbers;
  for (const std::string& text : instance.settings.capture_frames) {
    std::uint64_t number = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end || number == 0) {
      return complain(fmt::format("takes frame numbers from 1, not '{}'", text));
    }
    numbers.insert(number);
  }
  return numbers.empty() || !instance.settings.measure_dir.empty() ? numbers : complain("needs 'measure_dir'");
}

// Gives the reason if it cannot.
std::string allow_copies(VkSwapchainCreateInfoKHR& info, [[maybe_unused]] ChainCopy& chain) {
  if (const VkBaseInStructure* unknown = ChainCopy::find_unknown(info.pNext)) {
    return fmt::format("its swapchain has a structure (sType {}) that is unknown, and may override the images' usage",
                       static_cast<int>(unknown->sType));
  }
#ifdef VK_KHR_extended_flags
  if (find_in_chain<VkImageUsageFlags2CreateInfoKHR>(info.pNext)) {
    chain.own<VkImageUsageFlags2CreateInfoKHR>(info.pNext).usage |= VK_IMAGE_USAGE_2_TRANSFER_SRC_BIT_KHR;
  }
#endif
  info.imageUsage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  // Or pixels behind another window would be undefined.
  info.clipped = VK_FALSE;
  return {};
}

class FrameWatcher final : public Addon {
 public:
  explicit FrameWatcher(Device& device)
      : device_(device), journal_(device.instance), wanted_(frames_to_capture(device.instance)) {}

  void configure(VkDeviceCreateInfo& info) override { families_.note(info); }

  void started() override {
    present_ = device_.hook("vkQueuePresentKHR", present);
    if (wanted_.empty()) return;
    families_.fetch(device_);
    create_ = device_.hook("vkCreateSwapchainKHR", create_swapchain);
    destroy_ = device_.hook("vkDestroySwapchainKHR", destroy_swapchain);
  }

 private:
  static FrameWatcher& of(const void* handle) { return *Device::of(handle).addon<FrameWatcher>(); }

  static VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* given,
                                                         const VkAllocationCallbacks* allocator,
                                                         VkSwapchainKHR* swapchain) {
    FrameWatcher& self = of(handle);
    VkSwapchainCreateInfoKHR info = *given;
    Swapchain record{.format = info.imageFormat, .width = info.imageExtent.width, .height = info.imageExtent.height};
    ChainCopy chain;
    const bool examined = guarded([&] {
      record.obstacle = self.find_obstacle(info);
      if (record.obstacle.empty()) record.obstacle = allow_copies(info, chain);
    });
    const VkResult result = self.create_(handle, examined ? &info : given, allocator, swapchain);
    if (examined && result == VK_SUCCESS) guarded([&] { self.swapchains_.add(*swapchain, record); });
    return result;
  }

  static VKAPI_ATTR void VKAPI_CALL destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                                                      const VkAllocationCallbacks* allocator) {
    FrameWatcher& self = of(handle);
    self.swapchains_.remove(swapchain);
    self.destroy_(handle, swapchain, allocator);
  }

  static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR* given) {
    static std::atomic<std::uint64_t> presented;
    FrameWatcher& self = of(queue);
    const std::uint64_t number = ++presented;
    const bool capturing = self.wanted_.contains(number);
    VkPresentInfoKHR info = *given;
    if (capturing) guarded([&] { self.try_capture(queue, info, number); });
    const VkResult result = self.present_(queue, &info);
    guarded([&] { self.record_time(number, capturing); });
    if (number == self.device_.instance.settings.exit_after_frames) {
      // Not exit(): the program's other threads are running, and its destructors do not expect that.
      Watch::remove_files_at_exit();
      std::fflush(nullptr);
      std::_Exit(EXIT_SUCCESS);
    }
    return result;
  }

  [[nodiscard]] std::string find_obstacle(const VkSwapchainCreateInfoKHR& info) const {
    if (bytes_per_pixel(info.imageFormat) == 0)
      return fmt::format("its format is {}", string_VkFormat(info.imageFormat));
    if (info.flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR) return "its images are protected";
    if (info.presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
        info.presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR) {
      return "its image is shared with the display";
    }
    VkSurfaceCapabilitiesKHR surface{};
    device_.instance.next.GetPhysicalDeviceSurfaceCapabilitiesKHR(device_.physical, info.surface, &surface);
    return surface.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_SRC_BIT ? "" : "its surface allows no copies";
  }

  // The first frame has no interval, and a captured one's would be the layer's own.
  void record_time(std::uint64_t number, bool captured) {
    const Clock::time_point now = Clock::now();
    const Clock::time_point before = last_present_.exchange(now);
    journal_.write("frame", [&](JsonWriter& out) {
      out.member("number", number);
      if (!captured && before != Clock::time_point()) out.member("interval_us", microseconds(now - before));
    });
  }

  void try_capture(VkQueue queue, VkPresentInfoKHR& info, std::uint64_t number) {
    try {
      const std::string name = fmt::format("frame-{}-{}.ppm", os::process_id(), number);
      const std::string pixmap = capture(queue, info);
      const std::filesystem::path folder = device_.instance.settings.measure_dir;
      if (!os::write_file(folder / name, std::as_bytes(std::span(pixmap)))) {
        throw std::runtime_error("its file cannot be written");
      }
      journal_.write("capture", [&](JsonWriter& out) {
        out.member("number", number);
        out.member("file", name);
      });
    } catch (const std::runtime_error& error) {
      journal_.note(fmt::format("frame {} is not captured: {}", number, error.what()));
    }
  }

  // Of the first swapchain. The copy takes over the wait for the application's semaphores.
  std::string capture(VkQueue queue, VkPresentInfoKHR& info) const {
    const std::optional<Swapchain> swapchain = swapchains_.find(info.pSwapchains[0]);
    if (!swapchain) throw std::runtime_error("its swapchain was not made by vkCreateSwapchainKHR");
    if (!swapchain->obstacle.empty()) throw std::runtime_error(swapchain->obstacle);
    const QueueFamily* family = families_.find(queue);
    constexpr VkQueueFlags kCanCopy = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
    if (!family || (family->properties.queueFlags & kCanCopy) == 0) throw std::runtime_error("its queue cannot copy");

    const VkExtent2D extent{swapchain->width, swapchain->height};
    const Readback readback(device_, family->index, bytes_per_pixel(swapchain->format) * extent.width * extent.height);
    VkImage image = enumerate(VkImage{}, device_.next.GetSwapchainImagesKHR, device_.handle, info.pSwapchains[0])
                        .at(info.pImageIndices[0]);
    VkCommandBuffer copy =
        readback.record([&](VkCommandBuffer commands) { record_copy(commands, image, extent, readback); });
    const std::vector<VkPipelineStageFlags> stages(info.waitSemaphoreCount, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .waitSemaphoreCount = info.waitSemaphoreCount,
                             .pWaitSemaphores = info.pWaitSemaphores,
                             .pWaitDstStageMask = stages.data(),
                             .commandBufferCount = 1,
                             .pCommandBuffers = &copy};
    VkFence fence = readback.fence();
    require_success(device_.next.QueueSubmit(queue, 1, &batch, fence));
    info.waitSemaphoreCount = 0;
    require_success(device_.next.WaitForFences(device_.handle, 1, &fence, VK_TRUE, UINT64_MAX));
    return to_pixmap(swapchain->format, extent, readback.bytes());
  }

  void record_copy(VkCommandBuffer commands, VkImage image, VkExtent2D extent, const Readback& readback) const {
    const auto change_layout = [&](VkImageLayout from, VkImageLayout to) {
      const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                         .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
                                         .oldLayout = from,
                                         .newLayout = to,
                                         .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                         .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                         .image = image,
                                         .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
      device_.next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                      0, 0, nullptr, 0, nullptr, 1, &barrier);
    };
    const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = {extent.width, extent.height, 1}};
    change_layout(VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    device_.next.CmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, readback.buffer(), 1,
                                      &region);
    change_layout(VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    readback.show_to_host(commands);
  }

  Device& device_;
  Journal journal_;
  std::set<std::uint64_t> wanted_;
  QueueFamilies families_;
  HandleMap<VkSwapchainKHR, Swapchain> swapchains_;
  std::atomic<Clock::time_point> last_present_;

  PFN_vkQueuePresentKHR present_ = nullptr;
  PFN_vkCreateSwapchainKHR create_ = nullptr;
  PFN_vkDestroySwapchainKHR destroy_ = nullptr;
};

}  // namespace

std::unique_ptr<Addon> make_frame_watcher(Device& device) {
  const Settings& settings = device.instance.settings;
  if (settings.measure_dir.empty() && settings.capture_frames.empty() && settings.exit_after_frames == 0)
    return nullptr;
  return std::make_unique<FrameWatcher>(device);
}

}  // namespace whittle
