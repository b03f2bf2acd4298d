#include "layer/routes/pipeline_stages.h"

#include <fmt/format.h>
#include <vulkan/vk_enum_string_helper.h>

#include <bit>
#include <utility>

#include "layer/device/creation.h"
#include "layer/routes/modules.h"

namespace whittle {
namespace {

// Why the pipeline must reach the driver as it is, if it must.
std::optional<Reason> reason_to_stand_aside(const Device& device, const void* next, VkPipelineCreateFlags2 flags) {
  if (device.uses_pipeline_binaries) return because<Why::kDeviceUsesBinaries>();
  if (flags & VK_PIPELINE_CREATE_2_DISABLE_OPTIMIZATION_BIT) return because<Why::kOptimizationDisabled>();
  if (flags & VK_PIPELINE_CREATE_2_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR) {
    return because<Why::kCaptureReplay>();
  }
  if ((flags & (VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_NV | VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT)) ||
      find_in_chain<VkGraphicsPipelineShaderGroupsCreateInfoNV>(next)) {
    return because<Why::kGeneratedCommands>("pipeline");
  }
  return std::nullopt;
}

void read_module(const Device& device, VkShaderModule module, Stage& stage) {
  std::optional<ModuleRecord> record = device.modules.find(module);
  if (!record) return stage.skip(because<Why::kUnknownModule>());
  stage.shader = std::move(record->shader);
  stage.name = std::move(record->name);
}

// Replacing chained code means copying every link up to it.
void read_chained_code(const VkPipelineShaderStageCreateInfo& info, Stage& stage) {
  const auto* code = find_in_chain<VkShaderModuleCreateInfo>(info.pNext);
  if (!code) return stage.skip(because<Why::kIdentifierOnly>());
  stage.shader = Shader::make(code->pCode, code->codeSize, Shader::Storage::kBorrow);
  if (const VkBaseInStructure* link = ChainCopy::find_obstacle(info.pNext, code->sType)) {
    stage.skip(because<Why::kUnknownStructure>(static_cast<int>(link->sType)));
  }
}

}  // namespace

void read_stage(Device& device, const VkPipelineShaderStageCreateInfo& info, const void* pipeline_next,
                VkPipelineCreateFlags2 flags, Stage& stage) {
  stage.kind = info.stage;
  stage.probe = (flags & VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) != 0;
  // With binaries, the module and the chained code are ignored, and may be stale.
  const auto* binaries = find_in_chain<VkPipelineBinaryInfoKHR>(pipeline_next);
  if (binaries && binaries->binaryCount > 0) return stage.skip(because<Why::kPipelineBinary>());
  if (auto reason = reason_to_stand_aside(device, pipeline_next, flags)) stage.skip(std::move(*reason));

  stage.entry_point = info.pName ? info.pName : "";
  if (info.module != VK_NULL_HANDLE) {
    read_module(device, info.module, stage);
  } else {
    read_chained_code(info, stage);
  }
  const auto* name = find_in_chain<VkDebugUtilsObjectNameInfoEXT>(info.pNext);
  if (name && name->pObjectName) stage.name = name->pObjectName;
  stage.read_constants(info.pSpecializationInfo);

  if (!stage.shader) return stage.skip(because<Why::kUnreadableCode>());
  // A later pipeline that gives only the identifier would miss a driver cache that was filled with rewritten code.
  if (!device.identified_shaders.empty() && device.identified_shaders.contains(stage.shader->digest().high)) {
    stage.skip(because<Why::kIdentifierUsed>());
  }
}

Substitutes::~Substitutes() {
  for (VkShaderModule module : modules_) device_.next.DestroyShaderModule(device_.handle, module, allocator_);
}

void Substitutes::apply(Stage& stage, VkPipelineShaderStageCreateInfo& info) {
  if (info.module == VK_NULL_HANDLE) {
    use_chained_code(stage, info);
  } else if (!use_new_module(stage, info)) {
    return;
  }
  if (!stage.ruling.needs_constants) info.pSpecializationInfo = nullptr;
}

void Substitutes::apply(const Identity& identity, VkPipelineShaderStageCreateInfo& info) {
  using Link = VkPipelineShaderStageModuleIdentifierCreateInfoEXT;
  Link* link = nullptr;
  if (find_in_chain<Link>(info.pNext)) {
    link = &chains_.own<Link>(info.pNext);
  } else {
    link = &added_links_.emplace_front(vku::InitStruct<Link>());
    link->pNext = std::exchange(info.pNext, link);
  }
  link->identifierSize = identity.size;
  link->pIdentifier = identity.bytes.data();
  info.module = VK_NULL_HANDLE;
  if (identity.needs_constants == 0) info.pSpecializationInfo = nullptr;
}

bool Substitutes::use_new_module(Stage& stage, VkPipelineShaderStageCreateInfo& info) {
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = stage.driver_words().size_bytes(),
                                      .pCode = stage.driver_words().data()};
  VkShaderModule& module = modules_.emplace_back();
  const VkResult result = create_driver_module(device_, stage, code, allocator_, &module);
  if (result != VK_SUCCESS) {
    modules_.pop_back();
    stage.fall_back(because<Why::kModuleRejected>(string_VkResult(result)));
    device_.instance.log.write(LogLevel::kWarning, "driver-failure",
                               fmt::format("{}: {}", identify(stage), stage.ruling.reason.text));
    return false;
  }
  info.module = module;
  if (!stage.name.empty() && device_.instance.has_debug_utils && device_.next.SetDebugUtilsObjectNameEXT) {
    const VkDebugUtilsObjectNameInfoEXT name{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                             .objectType = VK_OBJECT_TYPE_SHADER_MODULE,
                                             .objectHandle = std::bit_cast<std::uint64_t>(module),
                                             .pObjectName = stage.name.c_str()};
    device_.next.SetDebugUtilsObjectNameEXT(device_.handle, &name);
  }
  return true;
}

void Substitutes::use_chained_code(const Stage& stage, VkPipelineShaderStageCreateInfo& info) {
  auto& code = chains_.own<VkShaderModuleCreateInfo>(info.pNext);
  code.codeSize = stage.driver_words().size_bytes();
  code.pCode = stage.driver_words().data();
}

}  // namespace whittle
