#include "recording_driver.h"

#include <vulkan/vk_icd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>
#include <vulkan/utility/vk_struct_helper.hpp>

namespace whittle::test {

// Never destroyed, as some tests exit while calls are running.
RecordingDriver& driver() {
  static auto* const state = new RecordingDriver();
  return *state;
}

namespace {

using Allocator = const VkAllocationCallbacks*;
using Words = std::vector<std::uint32_t>;

std::mutex mutex;

struct Dispatchable {
  VK_LOADER_DATA loader_data{.loaderMagic = ICD_LOADER_MAGIC};
};

// An instance with its physical device, or a device with its queue and command buffer.
struct Parent {
  Dispatchable self, child, command_buffer;
};

Parent& parent(void* handle) { return *static_cast<Parent*>(handle); }

struct Operation {
  std::function<VkResult()> work;
  VkResult result = VK_SUCCESS;
};

Operation& operation_of(VkDeferredOperationKHR handle) { return *std::bit_cast<Operation*>(handle); }

template <class Handle>
Handle new_handle() {
  static std::atomic<std::uint64_t> last = 0x1000;
  return std::bit_cast<Handle>(++last);
}

template <class T>
VkResult enumerate(const std::vector<T>& all, std::uint32_t* count, T* out) {
  *count = out ? std::min(*count, static_cast<std::uint32_t>(all.size())) : static_cast<std::uint32_t>(all.size());
  if (out) std::copy_n(all.begin(), *count, out);
  return *count < all.size() ? VK_INCOMPLETE : VK_SUCCESS;
}

Words words_of(const void* code, std::size_t bytes) {
  return {static_cast<const std::uint32_t*>(code), static_cast<const std::uint32_t*>(code) + bytes / 4};
}

std::string identifier_of(const Words& code) {
  return std::to_string(std::hash<std::string_view>()({reinterpret_cast<const char*>(code.data()), code.size() * 4}));
}

void give_identifier(const Words& code, VkShaderModuleIdentifierEXT* out) {
  const std::string identifier = identifier_of(code);
  out->identifierSize = static_cast<std::uint32_t>(identifier.size());
  std::ranges::copy(identifier, out->identifier);
}

void identify_module(VkDevice /*device*/, VkShaderModule module, VkShaderModuleIdentifierEXT* out) {
  const std::lock_guard lock(mutex);
  give_identifier(driver().modules.at(module).code, out);
}

std::string cache_key(const VkPipelineShaderStageCreateInfo& info, const Words& code) {
  const auto* given = vku::FindStructInPNextChain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(info.pNext);
  const bool by_identifier = given && given->identifierSize > 0;
  if (by_identifier && !code.empty()) ++driver().misuses;
  std::string key =
      by_identifier ? std::string(given->pIdentifier, given->pIdentifier + given->identifierSize) : identifier_of(code);
  key += info.pName;
  if (const VkSpecializationInfo* constants = info.pSpecializationInfo) {
    key.append(static_cast<const char*>(constants->pData), constants->dataSize);
  }
  return key;
}

VkResult find_or_compile(const SeenInfo& info) {
  std::string key;
  for (const SeenStage& stage : info.stages) key += stage.cache_key + '/';
  const bool may_not_compile = info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  const std::lock_guard lock(mutex);
  if (may_not_compile && !driver().cache_control_enabled) ++driver().misuses;
  if (driver().cache.contains(key)) return VK_SUCCESS;
  if (may_not_compile && driver().heeds_fail_flag) return VK_PIPELINE_COMPILE_REQUIRED;
  driver().cache.insert(key);
  driver().compiled.push_back(info);
  return VK_SUCCESS;
}

SeenStage see(const VkPipelineShaderStageCreateInfo& info) {
  SeenStage stage{.kind = info.stage, .flags = info.flags, .module = info.module};
  stage.specialization = info.pSpecializationInfo;
  for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link; link = link->pNext) {
    stage.chain.push_back(link->sType);
  }
  if (const auto* size = vku::FindStructInPNextChain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(info.pNext)) {
    stage.required_subgroup_size = size->requiredSubgroupSize;
  }
  if (info.module != VK_NULL_HANDLE) {
    const std::lock_guard lock(mutex);
    const auto found = driver().modules.find(info.module);
    if (found == driver().modules.end()) {
      ++driver().misuses;
    } else {
      stage.code = found->second.code;
      stage.module_name = found->second.name;
    }
  } else if (const auto* code = vku::FindStructInPNextChain<VkShaderModuleCreateInfo>(info.pNext)) {
    stage.code = words_of(code->pCode, code->codeSize);
  }
  if (driver().has_cache) stage.cache_key = cache_key(info, stage.code);
  return stage;
}

template <class Info>
SeenInfo see(const Info& info) {
  SeenInfo seen{.next = info.pNext};
  if constexpr (!std::is_same_v<Info, VkShaderCreateInfoEXT>) {
    const auto* longer = vku::FindStructInPNextChain<VkPipelineCreateFlags2CreateInfo>(info.pNext);
    seen.flags = longer ? longer->flags : info.flags;
  }
  if (!driver().reads_stages || !driver().records) return seen;
  if constexpr (std::is_same_v<Info, VkShaderCreateInfoEXT>) {
    seen.stages.push_back({.kind = info.stage, .flags = info.flags, .code = words_of(info.pCode, info.codeSize)});
    seen.stages[0].specialization = info.pSpecializationInfo;
  } else {
    seen.base_index = info.basePipelineIndex;
    if constexpr (std::is_same_v<Info, VkComputePipelineCreateInfo>) {
      seen.stages.push_back(see(info.stage));
    } else {
      for (const auto& stage : std::span(info.pStages, info.stageCount)) seen.stages.push_back(see(stage));
    }
  }
  return seen;
}

template <class Info, class Handle = VkPipeline>
VkResult create(VkDevice /*device*/, VkPipelineCache cache, std::uint32_t count, const Info* infos, Allocator allocator,
                Handle* handles) {
  SeenCall call{.infos = infos, .cache = cache, .allocator = allocator};
  for (const Info& info : std::span(infos, count)) call.seen.push_back(see(info));
  std::fill_n(handles, count, Handle{});
  VkResult overall = VK_SUCCESS;
  for (std::uint32_t i = 0; i < count; ++i) {
    VkResult result = driver().judge ? driver().judge(call.seen[i]) : VK_SUCCESS;
    if (result == VK_SUCCESS && driver().has_cache) result = find_or_compile(call.seen[i]);
    if (result != VK_SUCCESS) {
      if (overall >= 0) overall = result;
      if (call.seen[i].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) break;
      continue;
    }
    handles[i] = new_handle<Handle>();
    const std::lock_guard lock(mutex);
    if (driver().records) driver().objects.insert(std::bit_cast<std::uint64_t>(handles[i]));
    if (const auto* feedback = vku::FindStructInPNextChain<VkPipelineCreationFeedbackCreateInfo>(infos[i].pNext)) {
      for (std::uint32_t stage = 0; stage < feedback->pipelineStageCreationFeedbackCount; ++stage) {
        feedback->pPipelineStageCreationFeedbacks[stage] = {.duration = call.seen[i].stages.at(stage).kind};
      }
    }
  }
  const std::lock_guard lock(mutex);
  if (driver().records) driver().calls.push_back(std::move(call));
  return overall;
}

template <class Handle>
void destroy(VkDevice /*device*/, Handle handle, Allocator /*allocator*/) {
  const std::lock_guard lock(mutex);
  if (driver().records && handle && !driver().objects.erase(std::bit_cast<std::uint64_t>(handle))) ++driver().misuses;
}

VkResult create_ray_tracing(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache cache,
                            std::uint32_t count, const VkRayTracingPipelineCreateInfoKHR* infos, Allocator allocator,
                            VkPipeline* pipelines) {
  const auto work = [=] { return create(device, cache, count, infos, allocator, pipelines); };
  if (operation && driver().defers) {
    operation_of(operation) = {.work = work, .result = VK_NOT_READY};
    return VK_OPERATION_DEFERRED_KHR;
  }
  const VkResult result = work();
  return operation && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

VkResult create_module(VkDevice /*device*/, const VkShaderModuleCreateInfo* info, Allocator allocator,
                       VkShaderModule* module) {
  const Words code = driver().records ? words_of(info->pCode, info->codeSize) : Words();
  if (const VkResult result = driver().judge_module ? driver().judge_module(code) : VK_SUCCESS) return result;
  const std::lock_guard lock(mutex);
  *module = driver().next_module ? std::exchange(driver().next_module, {}) : new_handle<VkShaderModule>();
  if (!driver().records) return VK_SUCCESS;
  RecordingDriver::LiveModule& live = driver().modules[*module];
  live = {.code = code, .allocator = allocator, .count = live.count + 1};
  driver().module_allocators.push_back(allocator);
  return VK_SUCCESS;
}

void destroy_module(VkDevice /*device*/, VkShaderModule module, Allocator allocator) {
  const std::lock_guard lock(mutex);
  if (!module || !driver().records) return;
  RecordingDriver::LiveModule& live = driver().modules[module];
  if (live.count == 0 || live.allocator != allocator) ++driver().misuses;
  if (--live.count <= 0) driver().modules.erase(module);
}

VkResult set_name(VkDevice /*device*/, const VkDebugUtilsObjectNameInfoEXT* info) {
  const std::lock_guard lock(mutex);
  const auto found = driver().modules.find(std::bit_cast<VkShaderModule>(info->objectHandle));
  if (found != driver().modules.end()) found->second.name = info->pObjectName ? info->pObjectName : "";
  return VK_SUCCESS;
}

VkResult list_extensions(const std::vector<std::string_view>& names, std::uint32_t* count, VkExtensionProperties* out) {
  std::vector<VkExtensionProperties> all;
  for (const std::string_view name : names) name.copy(all.emplace_back().extensionName, name.size());
  return enumerate(all, count, out);
}

VkResult list_device_extensions(VkPhysicalDevice /*physical*/, const char* /*layer*/, std::uint32_t* count,
                                VkExtensionProperties* out) {
  std::vector<std::string_view> names = {"VK_KHR_spirv_1_4", "VK_KHR_relaxed_block_layout", "VK_EXT_tooling_info",
                                         "VK_KHR_swapchain"};
  if (driver().has_cache) names.emplace_back(VK_EXT_PIPELINE_CREATION_CACHE_CONTROL_EXTENSION_NAME);
  return list_extensions(names, count, out);
}

VkResult list_tools(VkPhysicalDevice /*physical*/, std::uint32_t* count, VkPhysicalDeviceToolProperties* tools) {
  return enumerate<VkPhysicalDeviceToolProperties>(
      {{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES, .name = "The driver's tool"}}, count, tools);
}

template <class Handle>
VkResult make_parent(Handle* handle) {
  *handle = reinterpret_cast<Handle>(new Parent());
  return VK_SUCCESS;
}

VkResult create_device(VkPhysicalDevice /*physical*/, const VkDeviceCreateInfo* info, Allocator /*allocator*/,
                       VkDevice* device) {
  if (!driver().has_cache) return make_parent(device);
  const auto* core = vku::FindStructInPNextChain<VkPhysicalDeviceVulkan13Features>(info->pNext);
  const auto* own = vku::FindStructInPNextChain<VkPhysicalDevicePipelineCreationCacheControlFeatures>(info->pNext);
  if (core && own) ++driver().misuses;
  driver().cache_control_enabled = core ? core->pipelineCreationCacheControl : own && own->pipelineCreationCacheControl;
  return make_parent(device);
}

template <class Info, class Handle>
VkResult create_plain(VkDevice /*device*/, const Info* /*info*/, Allocator /*allocator*/, Handle* handle) {
  *handle = new_handle<Handle>();
  return VK_SUCCESS;
}

VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR* info, Allocator allocator,
                          VkSwapchainKHR* swapchain) {
  driver().swapchain_usage = info->imageUsage;
#ifdef VK_KHR_extended_flags
  if (const auto* flags = vku::FindStructInPNextChain<VkImageUsageFlags2CreateInfoKHR>(info->pNext)) {
    driver().swapchain_usage = flags->usage;
  }
#endif
  return create_plain(device, info, allocator, swapchain);
}

// For commands whose results no test reads.
template <class Result, class... Arguments>
constexpr auto idle(Result (* /*type*/)(Arguments...)) {
  return [](Arguments...) { return Result(); };
}

PFN_vkVoidFunction find_command(const char* name);

// The conversion to the command's own type checks the function's signature.
#define COMMAND(name, ...) {#name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##name>(__VA_ARGS__))}
#define IDLE(name) COMMAND(name, idle(PFN_##name()))
using Commands = std::map<std::string_view, PFN_vkVoidFunction>;

Commands instance_commands() {
  return {
      COMMAND(vkCreateInstance, [](auto, auto, VkInstance* instance) { return make_parent(instance); }),
      COMMAND(vkDestroyInstance, [](VkInstance instance, auto) { delete &parent(instance); }),
      COMMAND(vkEnumerateInstanceVersion,
              [](std::uint32_t* version) { return *version = VK_API_VERSION_1_4, VK_SUCCESS; }),
      COMMAND(vkEnumerateInstanceExtensionProperties,
              [](auto, auto count, auto out) {
                return list_extensions({"VK_EXT_debug_utils", "VK_KHR_surface", "VK_EXT_headless_surface"}, count, out);
              }),
      COMMAND(vkEnumeratePhysicalDevices,
              [](VkInstance instance, auto count, auto out) {
                return enumerate<VkPhysicalDevice>({reinterpret_cast<VkPhysicalDevice>(&parent(instance).child)}, count,
                                                   out);
              }),
      COMMAND(vkEnumerateDeviceExtensionProperties, list_device_extensions),
      COMMAND(vkGetPhysicalDeviceProperties,
              [](auto, VkPhysicalDeviceProperties* out) { *out = {.apiVersion = driver().api_version}; }),
      COMMAND(vkGetPhysicalDeviceQueueFamilyProperties,
              [](auto, auto count, auto out) {
                enumerate<VkQueueFamilyProperties>({{VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 1}}, count, out);
              }),
      COMMAND(vkGetPhysicalDeviceToolProperties, list_tools),
      COMMAND(vkGetPhysicalDeviceToolPropertiesEXT, list_tools),
      COMMAND(
          vkGetPhysicalDeviceSurfaceCapabilitiesKHR,
          [](auto, auto, VkSurfaceCapabilitiesKHR* out) { return *out = {.supportedUsageFlags = ~0U}, VK_SUCCESS; }),
      COMMAND(vkCreateHeadlessSurfaceEXT,
              [](auto, auto, auto, VkSurfaceKHR* out) { return *out = new_handle<VkSurfaceKHR>(), VK_SUCCESS; }),
      IDLE(vkDestroySurfaceKHR),
      COMMAND(vkCreateDevice, create_device),
      IDLE(vkGetPhysicalDeviceFeatures),
      IDLE(vkGetPhysicalDeviceFormatProperties),
      IDLE(vkGetPhysicalDeviceImageFormatProperties),
      IDLE(vkGetPhysicalDeviceMemoryProperties),
      IDLE(vkGetPhysicalDeviceSparseImageFormatProperties),
  };
}

Commands device_commands() {
  return {
      COMMAND(vkGetDeviceProcAddr, [](auto, const char* name) { return find_command(name); }),
      COMMAND(vkDestroyDevice, [](VkDevice device, auto) { delete &parent(device); }),
      COMMAND(vkGetDeviceQueue, [](VkDevice device, auto, auto,
                                   VkQueue* queue) { *queue = reinterpret_cast<VkQueue>(&parent(device).child); }),
      COMMAND(vkAllocateCommandBuffers,
              [](VkDevice device, auto, VkCommandBuffer* out) {
                return *out = reinterpret_cast<VkCommandBuffer>(&parent(device).command_buffer), VK_SUCCESS;
              }),
      COMMAND(vkCreateCommandPool, create_plain),
      COMMAND(vkCreateRenderPass, create_plain),
      COMMAND(vkCreateRenderPass2, create_plain),
      COMMAND(vkCreateShaderModule, create_module),
      COMMAND(vkDestroyShaderModule, destroy_module),
      COMMAND(vkGetShaderModuleIdentifierEXT, identify_module),
      COMMAND(vkGetShaderModuleCreateInfoIdentifierEXT,
              [](auto, auto info, auto out) { give_identifier(words_of(info->pCode, info->codeSize), out); }),
      COMMAND(vkCreatePipelineLayout, create_plain),
      COMMAND(vkSetDebugUtilsObjectNameEXT, set_name),
      COMMAND(vkCreateGraphicsPipelines, create),
      COMMAND(vkCreateComputePipelines, create),
      COMMAND(vkCreateRayTracingPipelinesNV, create),
      COMMAND(vkCreateRayTracingPipelinesKHR, create_ray_tracing),
      COMMAND(vkCreateShadersEXT, [](auto device, auto count, auto infos, auto allocator,
                                     auto out) { return create(device, {}, count, infos, allocator, out); }),
      COMMAND(vkDestroyPipeline, destroy),
      COMMAND(vkDestroyShaderEXT, destroy),
      COMMAND(vkCreateDeferredOperationKHR,
              [](auto, auto, VkDeferredOperationKHR* out) {
                return *out = std::bit_cast<VkDeferredOperationKHR>(new Operation()), VK_SUCCESS;
              }),
      COMMAND(vkDestroyDeferredOperationKHR, [](auto, auto operation, auto) { delete &operation_of(operation); }),
      COMMAND(vkDeferredOperationJoinKHR,
              [](auto, VkDeferredOperationKHR handle) {
                Operation& operation = operation_of(handle);
                if (operation.work) operation.result = std::exchange(operation.work, {})();
                return VK_SUCCESS;
              }),
      COMMAND(vkGetDeferredOperationResultKHR, [](auto, auto operation) { return operation_of(operation).result; }),
      COMMAND(vkGetDeferredOperationMaxConcurrencyKHR,
              [](auto, auto operation) { return operation_of(operation).work ? 1U : 0U; }),
      COMMAND(vkCreateSwapchainKHR, create_swapchain),
      IDLE(vkDestroySwapchainKHR),
      IDLE(vkQueuePresentKHR),
      IDLE(vkDestroyCommandPool),
      IDLE(vkDestroyRenderPass),
      IDLE(vkDestroyPipelineLayout),
      IDLE(vkCmdBindPipeline),
      IDLE(vkCmdDraw),
      IDLE(vkCmdDispatch),
      IDLE(vkQueueSubmit),
  };
}

PFN_vkVoidFunction find_command(const char* name) {
  static const auto* const tables = new std::array{instance_commands(), device_commands()};
  if (driver().missing_commands.contains(name)) return nullptr;
  for (const Commands& commands : *tables) {
    if (commands.contains(name)) return commands.at(name);
  }
  return nullptr;
}

}  // namespace
}  // namespace whittle::test

extern "C" {

[[gnu::visibility("default")]] VkResult vk_icdNegotiateLoaderICDInterfaceVersion(std::uint32_t* pVersion) {
  *pVersion = std::min(*pVersion, 5U);
  return VK_SUCCESS;
}

[[gnu::visibility("default")]] PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance /*instance*/,
                                                                            const char* pName) {
  return whittle::test::find_command(pName);
}
}
