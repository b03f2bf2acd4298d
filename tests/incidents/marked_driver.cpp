// A Vulkan driver that passes everything to lavapipe, and misbehaves as marks.h says.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>
#include <vulkan/vk_icd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <utility>
#include <vector>
#include <vulkan/utility/vk_struct_helper.hpp>

#include "marks.h"

namespace whittle::test {
namespace {

using Marks = std::set<std::uint32_t>;

template <class Function>
Function real(const char* name) {
  const char* path = std::getenv(kRealDriverVariable);
  static void* const library = dlopen(path ? path : "libvulkan_lvp.so", RTLD_NOW | RTLD_NODELETE);
  return reinterpret_cast<Function>(dlsym(library, name));
}

std::atomic<PFN_vkGetDeviceProcAddr> real_device_command;
#define REAL(name) reinterpret_cast<PFN_##name>(real_device_command.load()(device, #name))

// Of modules and libraries. Never destroyed, as threads may outlive exit().
Marks marks_of(const void* object, const Marks* update = nullptr) {
  static std::mutex mutex;
  static auto* const known = new std::map<const void*, Marks>;
  const std::lock_guard lock(mutex);
  if (update) (*known)[object] = *update;
  return (*known)[object];
}

// Miscompiles the words in place.
Marks scan(std::vector<std::uint32_t>& words) {
  Marks marks;
  std::uint32_t previous = 0;
  for (std::size_t at = 5; at < words.size() && words[at] >> spv::WordCountShift != 0;
       at += words[at] >> spv::WordCountShift) {
    const std::uint32_t opcode = words[at] & spv::OpCodeMask;
    if (opcode == spv::OpBranch && previous == spv::OpBranch) marks.insert(kHangs);
    if (opcode == spv::OpConstant) marks.insert(words[at + 3]);
    if (opcode == spv::OpConstant && words[at + 3] == kMiscompiled) words[at + 3] = 0;
    previous = opcode;
  }
  return marks;
}

void crash() {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(SIGSEGV, SIG_DFL);
  std::raise(SIGSEGV);
}

// Gives whether the call is to fail.
bool misbehave(const Marks& marks) {
  if (marks.contains(kCrashes)) crash();
  if (marks.contains(kExits)) std::exit(7);
  if (marks.contains(kEndsThread)) pthread_exit(nullptr);
  if (marks.contains(kThrows)) throw kThrows;
  if (marks.contains(kHangs) || marks.contains(kWaits)) std::fputs(kStuck, stderr);
  while (marks.contains(kHangs) || (marks.contains(kWaits) && access("go", F_OK) != 0)) usleep(5000);
  return marks.contains(kFails);
}

VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkShaderModule* module) {
  std::vector words(info->pCode, info->pCode + info->codeSize / 4);
  const Marks marks = scan(words);
  if (marks.contains(kCrashesInModule)) crash();
  VkShaderModuleCreateInfo changed = *info;
  changed.pCode = words.data();
  const VkResult result = REAL(vkCreateShaderModule)(device, &changed, allocator, module);
  marks_of(*module, &marks);
  return result;
}

VkResult create_compute(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                        const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                        VkPipeline* pipelines) {
  for (const auto& info : std::span(infos, count)) {
    if (misbehave(marks_of(info.stage.module))) return VK_ERROR_UNKNOWN;
  }
  const VkResult result = REAL(vkCreateComputePipelines)(device, cache, count, infos, allocator, pipelines);
  for (std::uint32_t i = 0; i < count; ++i) {
    const Marks marks = marks_of(infos[i].stage.module);
    marks_of(pipelines[i], &marks);
  }
  return result;
}

VkResult create_graphics(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                         const VkGraphicsPipelineCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkPipeline* pipeline) {
  Marks marks;
  if (info->pColorBlendState && info->pColorBlendState->pAttachments->blendEnable) {
    for (const auto& stage : std::span(info->pStages, info->stageCount)) marks.merge(marks_of(stage.module));
  }
  if (const auto* link = vku::FindStructInPNextChain<VkPipelineLibraryCreateInfoKHR>(info->pNext)) {
    for (VkPipeline library : std::span(link->pLibraries, link->libraryCount)) marks.merge(marks_of(library));
  }
  if (!(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) && misbehave(marks)) return VK_ERROR_UNKNOWN;
  const VkResult result = REAL(vkCreateGraphicsPipelines)(device, cache, count, info, allocator, pipeline);
  marks_of(*pipeline, &marks);
  return result;
}

VkResult create_shaders(VkDevice device, std::uint32_t count, const VkShaderCreateInfoEXT* infos,
                        const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  for (const auto& info : std::span(infos, count)) {
    const auto* code = static_cast<const std::uint32_t*>(info.pCode);
    std::vector words(code, code + info.codeSize / 4);
    if (misbehave(scan(words))) return VK_ERROR_UNKNOWN;
  }
  return REAL(vkCreateShadersEXT)(device, count, infos, allocator, shaders);
}

std::atomic<PFN_vkGetPhysicalDeviceProperties> real_get_properties;

void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
  real_get_properties.load()(physical, properties);
  if (std::getenv(kUpdatedVariable)) ++properties->driverVersion;
}

constexpr VkExtensionProperties kStatistics{VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, 1};
std::atomic<PFN_vkEnumerateDeviceExtensionProperties> real_list_extensions;
std::atomic<PFN_vkCreateDevice> real_create_device;
std::atomic<bool> has_statistics;

VkResult list_extensions(VkPhysicalDevice physical, const char* layer, std::uint32_t* count,
                         VkExtensionProperties* all) {
  const VkResult result = real_list_extensions.load()(physical, layer, count, all);
  if (all) all[*count] = kStatistics;
  ++*count;
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  std::vector names(info->ppEnabledExtensionNames, info->ppEnabledExtensionNames + info->enabledExtensionCount);
  std::erase(names, std::string_view(kStatistics.extensionName));
  // lavapipe would refuse the feature.
  using Feature = VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR;
  auto* feature = vku::FindStructInPNextChain<Feature>(const_cast<void*>(info->pNext));
  has_statistics = feature && std::exchange(feature->pipelineExecutableInfo, VK_FALSE);
  VkDeviceCreateInfo changed = *info;
  changed.enabledExtensionCount = static_cast<std::uint32_t>(names.size());
  changed.ppEnabledExtensionNames = names.data();
  return real_create_device.load()(physical, &changed, allocator, device);
}

VkResult list_executables(VkDevice /*device*/, const VkPipelineInfoKHR* /*pipeline*/, std::uint32_t* count,
                          VkPipelineExecutablePropertiesKHR* all) {
  *count = 1;
  if (all) *all = {.sType = all->sType, .name = "shader"};
  return VK_SUCCESS;
}

VkResult list_statistics(VkDevice /*device*/, const VkPipelineExecutableInfoKHR* executable, std::uint32_t* count,
                         VkPipelineExecutableStatisticKHR* all) {
  *count = 2;
  if (!all) return VK_SUCCESS;
  constexpr auto kFormat = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
  const std::uint64_t length = marks_of(executable->pipeline).contains(kGrows) ? 150 : 100;
  all[0] = {.sType = all->sType, .name = "Instruction Count", .format = kFormat, .value = {.u64 = length}};
  all[1] = {.sType = all->sType, .name = "Branch instructions", .format = kFormat, .value = {.u64 = 7}};
  return VK_SUCCESS;
}

// Puts `own` in front of a command.
template <class Function>
PFN_vkVoidFunction wrap(std::atomic<Function>& real_command, PFN_vkVoidFunction below, Function own) {
  real_command = reinterpret_cast<Function>(below);
  return reinterpret_cast<PFN_vkVoidFunction>(own);
}

PFN_vkVoidFunction device_command(VkDevice device, const char* name) {
  const PFN_vkVoidFunction below = real_device_command.load()(device, name);
  const std::string_view command = name;
  if (has_statistics && command.starts_with("vkGetPipelineExecutable")) {
    if (command.ends_with("PropertiesKHR")) return reinterpret_cast<PFN_vkVoidFunction>(list_executables);
    if (command.ends_with("StatisticsKHR")) return reinterpret_cast<PFN_vkVoidFunction>(list_statistics);
  }
  if (!below) return nullptr;
  if (command == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(device_command);
  if (command == "vkCreateShaderModule") return reinterpret_cast<PFN_vkVoidFunction>(create_module);
  if (command == "vkCreateComputePipelines") return reinterpret_cast<PFN_vkVoidFunction>(create_compute);
  if (command == "vkCreateGraphicsPipelines") return reinterpret_cast<PFN_vkVoidFunction>(create_graphics);
  return command == "vkCreateShadersEXT" ? reinterpret_cast<PFN_vkVoidFunction>(create_shaders) : below;
}

PFN_vkVoidFunction instance_command(std::string_view command, PFN_vkVoidFunction below) {
  if (!below) return nullptr;
  if (command == "vkGetPhysicalDeviceProperties") return wrap(real_get_properties, below, get_properties);
  if (command == "vkGetDeviceProcAddr") return wrap(real_device_command, below, device_command);
  if (!std::getenv(kCountingVariable)) return below;
  if (command == "vkEnumerateDeviceExtensionProperties") return wrap(real_list_extensions, below, list_extensions);
  return command == "vkCreateDevice" ? wrap(real_create_device, below, create_device) : below;
}

}  // namespace
}  // namespace whittle::test

using whittle::test::real;

extern "C" {

[[gnu::visibility("default")]] VkResult vk_icdNegotiateLoaderICDInterfaceVersion(std::uint32_t* pVersion) {
  // From version 7, the loader would get the other entry points from lavapipe itself.
  *pVersion = std::min(*pVersion, 5U);
  return real<PFN_vk_icdNegotiateLoaderICDInterfaceVersion>(__func__)(pVersion);
}

[[gnu::visibility("default")]] PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* pName) {
  if (std::string_view(pName).starts_with("vk_icd")) return nullptr;
  const PFN_vkVoidFunction below = real<PFN_vk_icdGetInstanceProcAddr>(__func__)(instance, pName);
  return whittle::test::instance_command(pName, below);
}

[[gnu::visibility("default")]] PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance,
                                                                                  const char* pName) {
  return real<PFN_vk_icdGetPhysicalDeviceProcAddr>(__func__)(instance, pName);
}
}
