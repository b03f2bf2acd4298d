// A Vulkan driver that compiles nothing, records what it is handed, and fails as it is told to.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace whittle::test {

struct SeenStage {
  VkShaderStageFlagBits kind{};
  std::uint32_t flags = 0;
  std::vector<std::uint32_t> code;  // from the module, or else the chain; empty without either
  VkShaderModule module = VK_NULL_HANDLE;
  std::string module_name;
  const VkSpecializationInfo* specialization = nullptr;
  std::vector<VkStructureType> chain;
  std::uint32_t required_subgroup_size = 0;
  std::string cache_key;  // of the code or its identifier, the entry point and the constants
};

struct SeenInfo {
  const void* next = nullptr;
  std::uint64_t flags = 0;  // whichever structure gave them
  std::int32_t base_index = 0;
  std::vector<SeenStage> stages;
};

struct SeenCall {
  const void* infos = nullptr;
  VkPipelineCache cache = VK_NULL_HANDLE;
  const VkAllocationCallbacks* allocator = nullptr;
  std::vector<SeenInfo> seen;
};

struct RecordingDriver {
  std::uint32_t api_version = VK_API_VERSION_1_4;
  std::set<std::string> missing_commands;
  // The result for each create info, and for each module. They run on the caller's thread, with no lock held.
  std::function<VkResult(const SeenInfo&)> judge;
  std::function<VkResult(const std::vector<std::uint32_t>&)> judge_module;
  VkShaderModule next_module = VK_NULL_HANDLE;  // if set, the handle of the next module, even if it is in use
  bool defers = true;                           // a deferred creation reads its arguments only when it is joined
  bool reads_stages = true;
  bool records = true;     // without it the driver keeps no memory, so the layer's can be measured
  bool has_cache = false;  // and offers cache control
  bool heeds_fail_flag = true;
  std::set<std::string> cache;     // it outlives the device, as a disk cache does
  std::vector<SeenInfo> compiled;  // what missed the cache

  struct LiveModule {
    std::vector<std::uint32_t> code;
    std::string name;
    const VkAllocationCallbacks* allocator = nullptr;
    int count = 0;
  };
  std::vector<SeenCall> calls;  // that create pipelines or shader objects
  std::map<VkShaderModule, LiveModule> modules;
  std::vector<const VkAllocationCallbacks*> module_allocators;  // of every module ever made
  std::set<std::uint64_t> objects;                              // live pipelines and shader objects
  std::uint64_t swapchain_usage = 0;                            // of the last one, whichever structure gave it
  bool cache_control_enabled = false;                           // on the last device
  int misuses = 0;  // handles that were dead when used, allocators that did not match, and features that were off
};

// Steer and read it only while no call is running.
[[gnu::visibility("default")]] RecordingDriver& driver();

}  // namespace whittle::test
