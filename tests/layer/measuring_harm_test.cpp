// The settings that measure a program change its calls. They must leave it valid, and leave nothing behind.
#include <atomic>
#include <thread>

#include "layer/fixture.h"

namespace whittle::test {
namespace {

class Measured : public LayerTest {
 protected:
  Measured() { set("measure_dir", home / "measured"); }

  void use_swapchains() {
    options.instance_extensions = {VK_KHR_SURFACE_EXTENSION_NAME, VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME};
    options.device_extensions = {VK_KHR_SWAPCHAIN_EXTENSION_NAME};
  }

  std::uint64_t usage_of_swapchain(const void* next) {
    const VkHeadlessSurfaceCreateInfoEXT headless{VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                  .pNext = next,
                                  .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                  .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    EXPECT_EQ(vkCreateHeadlessSurfaceEXT(device().instance(), &headless, nullptr, &info.surface), VK_SUCCESS);
    std::ignore = device().create(vkCreateSwapchainKHR, vkDestroySwapchainKHR, info);
    vkDestroySurfaceKHR(device().instance(), info.surface, nullptr);
    return driver().swapchain_usage;
  }
};

TEST_F(Measured, FrameCaptureAddsItsUsageWhereTheDriverReadsIt) {
  use_swapchains();
  set("capture_frames", "1");
  EXPECT_EQ(usage_of_swapchain(nullptr), VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  const VkBaseInStructure unknown{static_cast<VkStructureType>(1999999000)};
  EXPECT_EQ(usage_of_swapchain(&unknown), VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
#ifdef VK_KHR_extended_flags
  const VkImageUsageFlags2CreateInfoKHR flags{VK_STRUCTURE_TYPE_IMAGE_USAGE_FLAGS_2_CREATE_INFO_KHR, nullptr,
                                              VK_IMAGE_USAGE_STORAGE_BIT};
  const VkImageFormatListCreateInfo formats{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, &flags};
  EXPECT_EQ(usage_of_swapchain(&formats), VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  EXPECT_EQ(flags.usage, VK_IMAGE_USAGE_STORAGE_BIT);
#endif
}

TEST_F(Measured, EndingAfterTheLastFrameAccusesNoThreadThatIsCompiling) {
  use_swapchains();
  set("exit_after_frames", "1");
  const Words code = branching_shader();
  const auto present_while_compiling = [&] {
    static std::atomic<bool> compiling;
    driver().judge = [](const SeenInfo&) -> VkResult {
      for (compiling = true;;) std::this_thread::sleep_for(std::chrono::seconds(1));
    };
    VkQueue queue = VK_NULL_HANDLE;
    vkGetDeviceQueue(device().get(), 0, 0, &queue);
    std::thread([&] { compile(code); }).detach();
    while (!compiling) std::this_thread::yield();
    const VkPresentInfoKHR info{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR};
    vkQueuePresentKHR(queue, &info);
  };
  EXPECT_EXIT(present_while_compiling(), testing::ExitedWithCode(0), "");
  compile(code);
  EXPECT_EQ(log(), "");
}

// lavapipe has no statistics, so the program enables another extension that has the same dependency.
TEST_F(Measured, StatisticsBringTheirDependencyIntoAVulkan10Program) {
  use_lavapipe();
  set_environment(
      {{"VK_LAYER_PATH", (on_new_vulkan() ? new_vulkan_prefix() : "/usr") / "share/vulkan/explicit_layer.d"}});
  std::string errors;
  const auto listener = messenger_info(errors, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT);
  options = {.api_version = VK_API_VERSION_1_0,
             .layers = {"VK_LAYER_KHRONOS_validation"},
             .instance_extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}};
  for (const bool statistics : {false, true}) {
    set("measure_statistics", statistics ? "true" : "false");
    errors.clear();
    restart();
    const auto messenger = create_messenger(device().instance(), listener);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const char* extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
    const VkDeviceCreateInfo info{
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue, 0, nullptr, 1, &extension};
    VkDevice second = VK_NULL_HANDLE;
    if (vkCreateDevice(device().physical(), &info, nullptr, &second) == VK_SUCCESS) vkDestroyDevice(second, nullptr);
    EXPECT_EQ(errors.find("01387") == std::string::npos, statistics) << errors;
  }
}

}  // namespace
}  // namespace whittle::test
