// Tests of the layer, in this process and through the real loader.
#pragma once

#include <gmock/gmock.h>

#include <forward_list>
#include <map>
#include <optional>

#include "gpu/graphics.h"
#include "layer/recording_driver.h"
#include "support/compiler.h"
#include "support/lavapipe.h"

// A command that the loader need not export.
#define DEVICE_COMMAND(name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device().get(), #name))

// Starts a test that needs the newest loader, lavapipe and validation layer. It runs again in a process that has them.
#define REQUIRE_NEW_VULKAN()                                       \
  if (!on_new_vulkan()) {                                          \
    if (new_vulkan_prefix().empty()) GTEST_SKIP() << kNoNewVulkan; \
    return rerun_on_new_vulkan(current_test());                    \
  }

namespace whittle::test {

using gpu::Words;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

inline constexpr const char* kNoNewVulkan = "needs conda-forge's Vulkan in build/new-vulkan or $WHITTLE_NEW_VULKAN";
std::filesystem::path new_vulkan_prefix();
bool on_new_vulkan();
std::string current_test();
// Fails unless the tests that the filter selects all pass.
void rerun_on_new_vulkan(const std::string& filter);
// Runs those tests of this program in a child.
std::vector<std::string> test_command(const std::string& filter);

struct Record {
  int version = 0;
  std::string shader, name, stage, entry_point, outcome, reason, why, route, pipeline, result;
  std::map<std::string, std::uint64_t> constants;
  std::map<std::string, double> time_us;
  bool cached = false;
  std::size_t bytes_in = 0, bytes_out = 0, call = 0, index = 0;
};
std::vector<Record> read_report(const std::filesystem::path& path);

// Sets data[0], at set 0, binding 0, to 100 more than constant 0, through one of `arms` branches of about 1 KB each.
Words branching_shader(int arms = 3);
// Any stage, with a branch on constant 0 and SPIR-V 1.5. A fragment shader writes its colour.
Words small_shader(Stage stage);
Words assembled(std::string_view text);
std::size_t occurrences(std::string_view text, std::string_view part);
// An address that crashes whoever reads it.
template <class T>
const T* dangling() {
  return reinterpret_cast<const T*>(std::uintptr_t{0x40});
}

// The layer is on, over the recording driver, with rewrite=always and folders, a log and a report of its own.
// Change the environment and `options` before the first use of device().
class LayerTest : public testing::Test {
 protected:
  LayerTest();
  ~LayerTest() override;

  void set_environment(const Environment& changes) { environments_.emplace_front(changes); }
  // Without a value, the setting takes its default.
  void set(const std::string& key, const std::optional<std::string>& value);
  void use_lavapipe();
  // With the Khronos validation layer below Whittle. The test fails if it raises an error.
  void use_validated_lavapipe();
  // "invalid" or "out-of-memory"; any other fault gives a second build of the layer that works.
  void use_faulty_layer(const std::string& fault);

  const gpu::Device& device();
  // The next device() is like a new launch of the program.
  void restart();

  [[nodiscard]] std::vector<Record> report() const { return read_report(home / "report.jsonl"); }
  [[nodiscard]] Record last_record() const;
  [[nodiscard]] std::vector<std::string> outcomes() const;
  [[nodiscard]] std::string log() const;

  // These live until restart().
  VkShaderModule module(const Words& code);
  VkComputePipelineCreateInfo compute_info(const Words& code, const gpu::Specialization& constants = {});

  // Leaves the handles in `pipelines`.
  VkResult create(const std::vector<VkComputePipelineCreateInfo>& infos,
                  const VkAllocationCallbacks* allocator = nullptr);
  VkResult create(const VkGraphicsPipelineCreateInfo& info);
  // Creates one compute pipeline, and gives what the recording driver got.
  SeenStage compile(const Words& code, const gpu::Specialization& constants = {});

  static const SeenStage& last_stage(std::size_t position = 0);

  TempDir home;
  gpu::DeviceOptions options{.core_features = false};
  std::vector<VkPipeline> pipelines;

 private:
  std::forward_list<ScopedEnvironment> environments_;
  std::optional<gpu::Device> device_;
  std::vector<std::shared_ptr<void>> owned_;
  std::forward_list<gpu::Specialization> constants_;
  bool validated_ = false;
  std::string validation_errors_;
};

// Appends the messages of those severities to `text`, a line each.
VkDebugUtilsMessengerCreateInfoEXT messenger_info(std::string& text, VkDebugUtilsMessageSeverityFlagsEXT severities);
gpu::Owned<VkDebugUtilsMessengerEXT> create_messenger(VkInstance instance,
                                                      const VkDebugUtilsMessengerCreateInfoEXT& info);

}  // namespace whittle::test
