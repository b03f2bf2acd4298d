// The layer's measuring hooks, with the Khronos validation layer checking the commands that they add.
#include <dlfcn.h>

#include "ab/fixture.h"

namespace whittle::test {
namespace {

class Measuring : public LayerTest {
 protected:
  Measuring() {
    use_validated_lavapipe();
    set("measure_dir", folder);
  }

  VkQueue queue() {
    VkQueue first = VK_NULL_HANDLE;
    vkGetDeviceQueue(device().get(), 0, 0, &first);
    return first;
  }

  // It lives as long as the pool.
  VkCommandBuffer record(VkCommandPool pool, const std::function<void(VkCommandBuffer)>& commands) {
    const VkCommandBufferAllocateInfo allocation{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                         VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    VkCommandBuffer buffer = VK_NULL_HANDLE;
    EXPECT_EQ(vkAllocateCommandBuffers(device().get(), &allocation, &buffer), VK_SUCCESS);
    EXPECT_EQ(vkBeginCommandBuffer(buffer, &begin), VK_SUCCESS);
    commands(buffer);
    EXPECT_EQ(vkEndCommandBuffer(buffer), VK_SUCCESS);
    return buffer;
  }

  gpu::Owned<VkCommandPool> create_pool() {
    return device().create(vkCreateCommandPool, vkDestroyCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
  }

  // Presents 2x1 pixels, cleared to each colour in turn, with no window.
  void present(VkFormat format, const std::vector<VkClearColorValue>& colours);

  const std::filesystem::path folder = home / "measured";
};

void Measuring::present(VkFormat format, const std::vector<VkClearColorValue>& colours) {
  options.instance_extensions.insert(options.instance_extensions.end(),
                                     {VK_KHR_SURFACE_EXTENSION_NAME, VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME});
  options.device_extensions = {VK_KHR_SWAPCHAIN_EXTENSION_NAME};
  VkInstance instance = device().instance();
  const VkHeadlessSurfaceCreateInfoEXT headless{VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
  VkSurfaceKHR surface = VK_NULL_HANDLE;
  ASSERT_EQ(reinterpret_cast<PFN_vkCreateHeadlessSurfaceEXT>(
                vkGetInstanceProcAddr(instance, "vkCreateHeadlessSurfaceEXT"))(instance, &headless, nullptr, &surface),
            VK_SUCCESS);
  const gpu::Owned<VkSurfaceKHR> owned(surface, [=](auto old) { vkDestroySurfaceKHR(instance, old, nullptr); });
  const auto swapchain = device().create(vkCreateSwapchainKHR, vkDestroySwapchainKHR,
                                         {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                          .surface = surface,
                                          .minImageCount = 4,
                                          .imageFormat = format,
                                          .imageExtent = {2, 1},
                                          .imageArrayLayers = 1,
                                          .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                          .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                          .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                          .presentMode = VK_PRESENT_MODE_FIFO_KHR});
  VkSwapchainKHR handle = swapchain.get();
  std::uint32_t count = 0;
  vkGetSwapchainImagesKHR(device().get(), handle, &count, nullptr);
  std::vector<VkImage> images(count);
  vkGetSwapchainImagesKHR(device().get(), handle, &count, images.data());
  const auto pool = create_pool();
  std::vector<gpu::Owned<VkSemaphore>> semaphores;
  const auto new_semaphore = [&] {
    return semaphores
        .emplace_back(device().create(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO}))
        .get();
  };

  for (const VkClearColorValue& colour : colours) {
    VkSemaphore acquired = new_semaphore();
    VkSemaphore drawn = new_semaphore();
    std::uint32_t index = 0;
    ASSERT_EQ(vkAcquireNextImageKHR(device().get(), handle, UINT64_MAX, acquired, {}, &index), VK_SUCCESS);
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkCommandBuffer clear = record(pool.get(), [&](VkCommandBuffer commands) {
      VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                   .image = images[index],
                                   .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
      vkCmdPipelineBarrier(commands, all, all, 0, 0, nullptr, 0, nullptr, 1, &barrier);
      vkCmdClearColorImage(commands, images[index], barrier.newLayout, &colour, 1, &barrier.subresourceRange);
      barrier.oldLayout = std::exchange(barrier.newLayout, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
      vkCmdPipelineBarrier(commands, all, all, 0, 0, nullptr, 0, nullptr, 1, &barrier);
    });
    const VkSubmitInfo batch{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 1, &acquired, &all, 1, &clear, 1, &drawn};
    ASSERT_EQ(vkQueueSubmit(queue(), 1, &batch, {}), VK_SUCCESS);
    const VkPresentInfoKHR frame{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &drawn, 1, &handle, &index};
    ASSERT_EQ(vkQueuePresentKHR(queue(), &frame), VK_SUCCESS);
  }
  vkDeviceWaitIdle(device().get());
}

TEST_F(Measuring, HooksExistOnlyWhenAskedFor) {
  const auto hooked = [&] {
    restart();
    Names names;
    for (const char* name : {"vkQueueSubmit", "vkWaitForFences", "vkCmdBindPipeline", "vkDestroyPipeline"}) {
      Dl_info library{};
      dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(device().get(), name)), &library);
      if (std::string_view(library.dli_fname).ends_with("libVkLayer_whittle.so")) names.emplace_back(name);
    }
    return names;
  };
  EXPECT_THAT(hooked(), ElementsAre("vkQueueSubmit", "vkWaitForFences"));
  set("measure_dir", std::nullopt);
  EXPECT_THAT(hooked(), IsEmpty());
  set("ab_live", "true");
  EXPECT_THAT(hooked(), ElementsAre("vkCmdBindPipeline", "vkDestroyPipeline"));
}

TEST_F(Measuring, EachSubmissionIsRecordedByTheTimeThatItIsWaitedFor) {
  for (std::size_t run = 1; run <= 3; ++run) {
    EXPECT_EQ(gpu::run_compute(device(), branching_shader(), Words(4), {{0, 2}})[0], 102);
    const std::vector<json> submissions = measurements(folder, "submission");
    ASSERT_THAT(submissions, SizeIs(run));
    EXPECT_GT(submissions.back()["gpu_us"], 0);
  }
}

TEST_F(Measuring, BatchesThatWaitForTheHostAreNotWaitedFor) {
  {
    const auto pool = create_pool();
    const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                             VK_SEMAPHORE_TYPE_TIMELINE};
    const auto gate =
        device().create(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline});
    const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, gate.get(), 1,
                                     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkCommandBufferSubmitInfo commands{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                             record(pool.get(), [](auto) {})};
    const VkSubmitInfo2 work{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &commands};
    const std::array batches = {work, VkSubmitInfo2{VK_STRUCTURE_TYPE_SUBMIT_INFO_2}, work};
    for (int call = 0; call < 3; ++call) ASSERT_EQ(vkQueueSubmit2(queue(), 3, batches.data(), {}), VK_SUCCESS);
    EXPECT_THAT(measurements(folder, "submission"), IsEmpty());
    const VkSemaphoreSignalInfo open{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, gate.get(), 1};
    ASSERT_EQ(vkSignalSemaphore(device().get(), &open), VK_SUCCESS);
    vkDeviceWaitIdle(device().get());
  }
  EXPECT_THAT(measurements(folder, "submission"), SizeIs(6));
}

TEST_F(Measuring, ChosenFramesAreCaptured) {
  REQUIRE_NEW_VULKAN();
  set("capture_frames", "2, 5");
  const std::vector<VkClearColorValue> colours = {{{0, 0, 0, 1}}, {{1, 0.2F, 0, 1}}, {{1, 1, 1, 1}}};
  present(VK_FORMAT_B8G8R8A8_UNORM, colours);
  restart();
  present(VK_FORMAT_R8G8B8A8_UNORM, colours);

  const std::vector<json> captures = measurements(folder, "capture");
  ASSERT_THAT(captures, SizeIs(2));
  for (const json& capture : captures) {
    EXPECT_EQ(read_file(folder / capture["file"].get<std::string>()),
              std::string("P6\n2 1\n255\n\xff\x33\0\xff\x33\0", 17));
  }
  std::vector<int> timed;
  for (const json& frame : measurements(folder, "frame")) {
    if (frame.contains("interval_us")) timed.push_back(frame["number"]);
  }
  EXPECT_THAT(timed, ElementsAre(3, 6));
  EXPECT_EQ(log(), "");
}

TEST_F(Measuring, BadSettingsAreNamedAndHarmless) {
  write_file(home / "file", "");
  set("measure_dir", home / "file/below");
  set("capture_frames", "1,last");
  set("measure_statistics", "true");
  EXPECT_EQ(gpu::run_compute(device(), branching_shader(), Words(4), {{0, 2}})[0], 102);
  EXPECT_THAT(log(), AllOf(HasSubstr("'measure_dir': cannot write"), HasSubstr("not 'last'")));
}

}  // namespace
}  // namespace whittle::test
