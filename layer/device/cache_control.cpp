#include "layer/device/cache_control.h"

#include <charconv>
#include <chrono>
#include <utility>

#include "layer/create_infos/chains.h"
#include "layer/device/extensions.h"
#include "layer/stages/empty_shader.h"

namespace whittle {
namespace {

using CoreFeatures = VkPhysicalDeviceVulkan13Features;
using OwnFeatures = VkPhysicalDevicePipelineCreationCacheControlFeatures;

ShortName fresh_name() {
  constexpr std::uint64_t kSixDigits = 0xffffff;
  const auto now = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  ShortName name = {'w'};
  std::to_chars(&name[1], &name.back(), now & kSixDigits, 16);
  return name;
}

// A driver or layer that ignores the flag would compile every original that it is asked about. It gives itself away
// by making a pipeline that no cache can hold.
bool heeds_flag(const VkuDeviceDispatchTable& commands, VkDevice device) {
  const ShortName name = fresh_name();
  const auto code = empty_shader(name);
  const VkShaderModuleCreateInfo module{
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = sizeof code, .pCode = code.data()};
  const VkPipelineLayoutCreateInfo layout = vku::InitStructHelper();
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT,
                                   .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                             .pName = name.data()}};
  if (commands.CreatePipelineLayout(device, &layout, nullptr, &info.layout) != VK_SUCCESS) return false;
  VkResult result = commands.CreateShaderModule(device, &module, nullptr, &info.stage.module);
  if (result == VK_SUCCESS) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    result = commands.CreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
    commands.DestroyPipeline(device, pipeline, nullptr);
    commands.DestroyShaderModule(device, info.stage.module, nullptr);
  }
  commands.DestroyPipelineLayout(device, info.layout, nullptr);
  return result == VK_PIPELINE_COMPILE_REQUIRED;
}

}  // namespace

bool prefers_driver_cache(const Settings& settings) {
  return settings.rewrite == Rewrite::kAuto && settings.only.empty() && settings.disable == 0 &&
         settings.dump_dir.empty() && settings.replace_dir.empty() && settings.measure_dir.empty() &&
         settings.record.empty() && !settings.ab_live;
}

template <class Features>
bool CacheControl::switch_on(const void*& next) {
  if (!ChainCopy::reaches<Features>(next)) return false;
  chain_.own<Features>(next).pipelineCreationCacheControl = VK_TRUE;
  return true;
}

void CacheControl::enable(const VkuInstanceDispatchTable& commands, VkPhysicalDevice physical,
                          VkDeviceCreateInfo& info) {
  constexpr const char* kExtension = VK_EXT_PIPELINE_CREATION_CACHE_CONTROL_EXTENSION_NAME;
  if (!enables(info, &CoreFeatures::pipelineCreationCacheControl) &&
      !enables(info, &OwnFeatures::pipelineCreationCacheControl)) {
    // Whoever offers the extension must have the feature.
    if (!offers_extension(commands, physical, kExtension)) return;
    VkDeviceCreateInfo extended = info;
    // A chain may hold only one of the two structures.
    if (find_in_chain<CoreFeatures>(info.pNext)) {
      if (!switch_on<CoreFeatures>(extended.pNext)) return;
    } else if (find_in_chain<OwnFeatures>(info.pNext)) {
      if (!switch_on<OwnFeatures>(extended.pNext)) return;
    } else {
      feature_.pipelineCreationCacheControl = VK_TRUE;
      feature_.pNext = const_cast<void*>(std::exchange(extended.pNext, &feature_));
    }
    add_extension(extended, kExtension, extensions_);
    info = extended;
  }
  state_ = State::kUntried;
}

bool CacheControl::is_heeded(const VkuDeviceDispatchTable& commands, VkDevice device) noexcept {
  // Threads that come together each try it, so that none waits for another's driver call.
  if (state_ == State::kUntried) state_ = heeds_flag(commands, device) ? State::kUsable : State::kUnusable;
  return state_ == State::kUsable;
}

}  // namespace whittle
