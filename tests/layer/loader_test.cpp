// Switching the layer on and off, and how it behaves as a library in someone else's process.
#include <dlfcn.h>

#include <atomic>
#include <clocale>
#include <thread>

#include "core/text/names.h"
#include "core/text/text.h"
#include "layer/fixture.h"

namespace whittle::test {
namespace {

class Loader : public LayerTest {
 protected:
  bool rewrites() {
    restart();
    const Words code = branching_shader();
    return compile(code).code != code;
  }

  bool is_hooked(const char* command) {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(device().get(), command)), &info);
    return std::string_view(info.dli_fname).ends_with("libVkLayer_whittle.so");
  }

  std::vector<std::string> tools(std::uint32_t room, VkResult expected) {
    std::vector<VkPhysicalDeviceToolProperties> found(room + 1,
                                                      {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES});
    EXPECT_EQ(vkGetPhysicalDeviceToolProperties(device().physical(), &room, found.data()), expected);
    std::vector<std::string> names;
    for (const auto& tool : std::span(found).first(room)) names.push_back(std::string(tool.name) + "/" + tool.layer);
    return names;
  }
};

TEST_F(Loader, IsOffUnlessAskedFor) {
  EXPECT_TRUE(rewrites());
  set_environment({{"WHITTLE", std::nullopt}});
  EXPECT_FALSE(rewrites());
}

TEST_F(Loader, IsSwitchedOnByItsName) {
  set_environment({{"WHITTLE", std::nullopt}, {"VK_INSTANCE_LAYERS", kLayerName}});
  EXPECT_TRUE(rewrites());
  set_environment({{"VK_INSTANCE_LAYERS", std::nullopt}});
  options.layers = {kLayerName};
  EXPECT_TRUE(rewrites());
}

TEST_F(Loader, IsLoadedOnceWhenAskedForTwice) {
  set_environment({{"VK_INSTANCE_LAYERS", kLayerName}});
  EXPECT_TRUE(rewrites());
  EXPECT_THAT(report(), SizeIs(1));
}

TEST_F(Loader, DisablingAlwaysWins) {
  set_environment({{"DISABLE_WHITTLE", "1"}});
  EXPECT_FALSE(rewrites());
  set_environment({{"VK_INSTANCE_LAYERS", kLayerName}});
  EXPECT_FALSE(rewrites());
  EXPECT_FALSE(is_hooked("vkCreateShaderModule"));
  EXPECT_FALSE(std::filesystem::exists(home / "report.jsonl"));
}

TEST_F(Loader, DrawsDispatchesAndSubmitsGoStraightToTheDriver) {
  EXPECT_TRUE(is_hooked("vkCreateComputePipelines"));
  for (const char* command : {"vkCmdBindPipeline", "vkCmdDraw", "vkCmdDispatch", "vkQueueSubmit"}) {
    EXPECT_FALSE(is_hooked(command)) << command;
  }
}

TEST_F(Loader, OffersNoCommandThatTheDriverLacks) {
  driver().missing_commands = {"vkCreateShadersEXT", "vkCreateRayTracingPipelinesKHR"};
  EXPECT_EQ(DEVICE_COMMAND(vkCreateShadersEXT), nullptr);
  EXPECT_EQ(DEVICE_COMMAND(vkCreateRayTracingPipelinesKHR), nullptr);
  EXPECT_EQ(vkGetDeviceProcAddr(device().get(), "vkNoSuchCommand"), nullptr);
  EXPECT_TRUE(is_hooked("vkCreateRayTracingPipelinesNV"));
}

TEST_F(Loader, ListsItselfBeforeTheToolsBelow) {
  std::uint32_t count = 0;
  ASSERT_EQ(vkGetPhysicalDeviceToolProperties(device().physical(), &count, nullptr), VK_SUCCESS);
  EXPECT_EQ(count, 2);
  EXPECT_THAT(tools(3, VK_SUCCESS), ElementsAre("Whittle/VK_LAYER_WHITTLE_optimizer", "The driver's tool/"));
  EXPECT_THAT(tools(1, VK_INCOMPLETE), ElementsAre("Whittle/VK_LAYER_WHITTLE_optimizer"));
  EXPECT_THAT(tools(0, VK_INCOMPLETE), IsEmpty());

  const auto older = reinterpret_cast<PFN_vkGetPhysicalDeviceToolPropertiesEXT>(
      vkGetInstanceProcAddr(device().instance(), "vkGetPhysicalDeviceToolPropertiesEXT"));
  ASSERT_EQ(older(device().physical(), &count, nullptr), VK_SUCCESS);
  EXPECT_EQ(count, 2);
}

TEST_F(Loader, ListsItsDeviceExtensionUnderItsOwnName) {
  VkExtensionProperties extension{};
  std::uint32_t count = 1;
  EXPECT_EQ(vkEnumerateDeviceExtensionProperties(device().physical(), kLayerName, &count, &extension), VK_SUCCESS);
  EXPECT_STREQ(extension.extensionName, VK_EXT_TOOLING_INFO_EXTENSION_NAME);
}

TEST_F(Loader, ListsLayerSettingsExactlyWhereAProgramCanEnableThem) {
  constexpr const char* kExtension = VK_EXT_LAYER_SETTINGS_EXTENSION_NAME;
  const auto is_listed = [&](const char* layer) {
    std::uint32_t count = 0;
    EXPECT_EQ(vkEnumerateInstanceExtensionProperties(layer, &count, nullptr), VK_SUCCESS);
    std::vector<VkExtensionProperties> listed(count);
    EXPECT_EQ(vkEnumerateInstanceExtensionProperties(layer, &count, listed.data()), VK_SUCCESS);
    return std::ranges::count(listed, std::string_view(kExtension), &VkExtensionProperties::extensionName) > 0;
  };
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &kExtension};
  VkInstance instance = VK_NULL_HANDLE;
  const bool can_be_enabled = vkCreateInstance(&info, nullptr, &instance) == VK_SUCCESS;
  if (can_be_enabled) vkDestroyInstance(instance, nullptr);
  EXPECT_TRUE(can_be_enabled || !on_new_vulkan());
  EXPECT_EQ(is_listed(nullptr), can_be_enabled);
  EXPECT_EQ(is_listed(kLayerName), can_be_enabled);

  VkExtensionProperties first{};
  std::uint32_t room = 1;
  EXPECT_EQ(vkEnumerateInstanceExtensionProperties(nullptr, &room, &first), VK_INCOMPLETE);
  set_environment({{"WHITTLE", std::nullopt}});
  EXPECT_FALSE(is_listed(nullptr));
}

// Loaders read the manifests in the program's locale. Turkish also has its own capital I.
TEST_F(Loader, WorksInAnyLocale) {
  const ProcessResult made = run_process({"localedef", "-i", "tr_TR", "-f", "ISO-8859-9", home / "tr_TR"});
  if (made.status != 0) GTEST_SKIP() << "needs the package locales: " << made.err;
  set_environment({{"LOCPATH", home.path()}});
  set("hang_timeout", "20.5");
  set("log_level", "WARNING");
  ASSERT_NE(std::setlocale(LC_ALL, "tr_TR"), nullptr);
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  EXPECT_TRUE(rewrites());
  restart();
  std::setlocale(LC_ALL, "C");
  EXPECT_THAT(outcomes(), ElementsAre("optimized"));
  EXPECT_EQ(log(), "");
}

TEST_F(Loader, KeepsInstancesAndDevicesApart) {
  const Words code = branching_shader();
  const gpu::Device rewriting(options);
  set("rewrite", "never");
  const gpu::Device observing(options);
  // The same handle names a different module on each device.
  const auto first = gpu::create_module(rewriting, code);
  driver().next_module = first.get();
  const auto second = gpu::create_module(observing, branching_shader(4));

  gpu::create_compute_pipeline(rewriting, {}, first.get());
  gpu::create_compute_pipeline(observing, {}, second.get());
  EXPECT_THAT(outcomes(), ElementsAre("optimized", "skipped"));
  EXPECT_EQ(report().at(0).bytes_in, code.size() * 4);
  EXPECT_EQ(report().at(1).bytes_in, branching_shader(4).size() * 4);
}

TEST_F(Loader, DestroysNullHandles) {
  vkDestroyShaderModule(device().get(), VK_NULL_HANDLE, nullptr);
  vkDestroyRenderPass(device().get(), VK_NULL_HANDLE, nullptr);
  DEVICE_COMMAND(vkDestroyDevice)(VK_NULL_HANDLE, nullptr);
  EXPECT_TRUE(rewrites());
}

TEST_F(Loader, SurvivesAnExitWhileThreadsCreatePipelines) {
  const Words code = branching_shader(20);
  const auto exit_while_busy = [&] {
    driver().records = false;
    VkShaderModule shared = module(code);
    static std::atomic<std::uint32_t> made;
    for (int i = 0; i < 4; ++i) {
      std::thread([&] {
        while (true) gpu::create_compute_pipeline(device(), {}, shared, {{0, made++}});
      }).detach();
    }
    while (made < 40) std::this_thread::yield();
    std::exit(0);
  };
  // Registered first, so it runs last: the threads go on after any static destructor of the layer has had its turn.
  static const int linger = std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); });
  ASSERT_EQ(linger, 0);
  EXPECT_EXIT(exit_while_busy(), testing::ExitedWithCode(0), "");
}

TEST(Library, ExportsOnlyTheLoadersEntryPoints) {
  const ProcessResult symbols = run_process({"nm", "--dynamic", "--defined-only", "--just-symbols", LAYER_LIBRARY});
  EXPECT_EQ(symbols.out, "vkNegotiateLoaderLayerInterfaceVersion\nwhittle_vkEnumerateInstanceExtensionProperties\n");
}

#ifndef WHITTLE_SANITIZED
TEST(Library, NeedsOnlyTheCLibrary) {
  const std::string section = run_process({"readelf", "--dynamic", LAYER_LIBRARY}).out;
  EXPECT_THAT(section, HasSubstr("[libc.so.6]"));
  for (const std::string_view line : split(section, '\n')) {
    if (line.find("(NEEDED)") == std::string_view::npos) continue;
    EXPECT_THAT(std::string(line), testing::ContainsRegex(R"(\[(libc\.so|libm\.so|ld-linux))"));
  }
}
#endif

TEST(NewLoader, PassesTheLayersTests) {
  if (new_vulkan_prefix().empty()) GTEST_SKIP() << kNoNewVulkan;
  rerun_on_new_vulkan("-NewLoader.*:NewLavapipe.*:Soak.*");
}

}  // namespace
}  // namespace whittle::test
