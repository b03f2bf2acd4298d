#include "cli/replaying/recreation.h"

#include <vulkan/vk_enum_string_helper.h>

#include <bit>
#include <ctime>
#include <nlohmann/json.hpp>
#include <vulkan/utility/vk_struct_helper.hpp>

namespace whittle::cli {
namespace {

using nlohmann::json;

// The base pipeline is gone, and a call that only probes the driver's cache would compile nothing.
constexpr VkPipelineCreateFlags kDroppedFlags =
    VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;

// The driver refused a shader, or a library with one, before the call itself.
struct Refusal {
  VkResult result;
};

Duration thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::string type_of(const json& described) { return described.is_object() ? described.value("sType", "") : ""; }

}  // namespace

Recreation::Recreation(const ReplayDevice& device, Sources sources)
    : device_(device), commands_(device.commands), sources_(std::move(sources)) {
  builder_.make_object = [this](VkObjectType type, const json& reference) { return find_object(type, reference); };
  builder_.add_code = [this](void* stage, const json& described) { add_code(stage, described.at("variant")); };
  if (!sources_.within_abilities) return;
  builder_.check = [this](const Structure& structure, const json& described) {
    device_.abilities.require(structure, described);
  };
}

template <class Info>
Info* Recreation::build(const json& array) {
  return static_cast<Info*>(builder_.build(vku::GetSType<Info>(), array));
}

template <class Handle>
std::uint64_t Recreation::keep(Handle handle, void (*destroyer)(VkDevice, Handle, const VkAllocationCallbacks*)) {
  if (handle != VK_NULL_HANDLE) destroyers_.emplace_back([=, this] { destroyer(device_.handle, handle, nullptr); });
  return std::bit_cast<std::uint64_t>(handle);
}

template <class Call>
VkResult Recreation::timed(const Call& call) {
  const Duration start = thread_time();
  const VkResult result = call();
  cpu_time_ += thread_time() - start;
  return result;
}

template <class Info, class Handle>
std::uint64_t Recreation::make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                               void (*destroyer)(VkDevice, Handle, const VkAllocationCallbacks*),
                               const json& described) {
  Handle handle = VK_NULL_HANDLE;
  check(required(create)(device_.handle, build<Info>(json::array({described})), nullptr, &handle),
        "create an object from a " + type_of(described));
  return keep(handle, destroyer);
}

CallResult Recreation::call(const json& infos) try {
  builder_.clear();
  cpu_time_ = {};
  json whole = json::array();
  for (const json& info : infos) whole.push_back(resolve(info));
  if (whole.empty()) fail("the call has no create info");
  CallResult made = type_of(whole.front()) == "VkShaderCreateInfoEXT" ? make_shaders(whole) : make_pipelines(whole);
  made.cpu_time = cpu_time_;
  for (std::size_t i = 0; i < infos.size(); ++i) {
    if (!infos.at(i).is_string() || made.handles[i] == 0 || type_of(whole[i]) == "VkShaderCreateInfoEXT") continue;
    objects_[{VK_OBJECT_TYPE_PIPELINE, infos[i].dump()}] = {.handle = made.handles[i]};
  }
  return made;
} catch (const Refusal& refusal) {
  return {.result = refusal.result, .handles = std::vector<std::uint64_t>(infos.size())};
}

VkResult Recreation::try_module(const StageCode& code) try {
  find_module(code);
  return VK_SUCCESS;
} catch (const Refusal& refusal) {
  return refusal.result;
}

void Recreation::destroy() {
  for (; !destroyers_.empty(); destroyers_.pop_back()) destroyers_.back()();
}

json Recreation::resolve(const json& reference) const {
  return reference.is_string() ? sources_.object(reference) : reference;
}

// A failure is remembered too, since any number of calls may name one object.
std::uint64_t Recreation::find_object(VkObjectType type, const json& reference) {
  const auto [place, is_new] = objects_.try_emplace({type, reference.dump()});
  Object& object = place->second;
  try {
    if (is_new) object.handle = make_object(type, resolve(reference));
  } catch (...) {
    object.failure = std::current_exception();
  }
  if (object.failure) std::rethrow_exception(object.failure);
  if (object.handle == 0) fail("an object is made from itself");
  return object.handle;
}

std::uint64_t Recreation::make_object(VkObjectType type, const json& object) {
  switch (type) {
    case VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION:
      return make(either(commands_.CreateSamplerYcbcrConversion, commands_.CreateSamplerYcbcrConversionKHR),
                  either(commands_.DestroySamplerYcbcrConversion, commands_.DestroySamplerYcbcrConversionKHR), object);
    case VK_OBJECT_TYPE_SAMPLER:
      return make(commands_.CreateSampler, commands_.DestroySampler, object);
    case VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT:
      return make(commands_.CreateDescriptorSetLayout, commands_.DestroyDescriptorSetLayout, object);
    case VK_OBJECT_TYPE_PIPELINE_LAYOUT:
      return make(commands_.CreatePipelineLayout, commands_.DestroyPipelineLayout, object);
    case VK_OBJECT_TYPE_RENDER_PASS:
      if (type_of(object) == "VkRenderPassCreateInfo") {
        return make(commands_.CreateRenderPass, commands_.DestroyRenderPass, object);
      }
      return make(either(commands_.CreateRenderPass2, commands_.CreateRenderPass2KHR), commands_.DestroyRenderPass,
                  object);
    case VK_OBJECT_TYPE_PIPELINE: {
      const CallResult library = make_pipelines(json::array({object}));
      if (library.handles.front() == 0) throw Refusal{library.result};
      return library.handles.front();
    }
    default:
      fail("cannot create a {}", string_VkObjectType(type));
  }
}

template <class Info, class Create, class... Before>
CallResult Recreation::make_pipelines_by(const json& described, Create create, Before... before) {
  const std::span infos(build<Info>(described), described.size());
  const VkPipelineCreateFlags dropped = kDroppedFlags | device_.abilities.idle_flags();
  for (Info& info : infos) {
    info.flags &= ~dropped;
    auto* flags2 = vku::FindStructInPNextChain<VkPipelineCreateFlags2CreateInfo>(const_cast<void*>(info.pNext));
    if (flags2) flags2->flags &= ~VkPipelineCreateFlags2{dropped};
  }
  std::vector<VkPipeline> pipelines(infos.size());
  CallResult made{.result = timed([&] {
                    return required(create)(device_.handle, before..., VkPipelineCache(),
                                            static_cast<std::uint32_t>(infos.size()), infos.data(), nullptr,
                                            pipelines.data());
                  })};
  for (VkPipeline pipeline : pipelines) made.handles.push_back(keep(pipeline, commands_.DestroyPipeline));
  return made;
}

CallResult Recreation::make_pipelines(const json& infos) {
  const std::string type = type_of(infos.at(0));
  if (type == "VkGraphicsPipelineCreateInfo") {
    return make_pipelines_by<VkGraphicsPipelineCreateInfo>(infos, commands_.CreateGraphicsPipelines);
  }
  if (type == "VkComputePipelineCreateInfo") {
    return make_pipelines_by<VkComputePipelineCreateInfo>(infos, commands_.CreateComputePipelines);
  }
  if (type == "VkRayTracingPipelineCreateInfoKHR") {
    return make_pipelines_by<VkRayTracingPipelineCreateInfoKHR>(infos, commands_.CreateRayTracingPipelinesKHR,
                                                                VkDeferredOperationKHR());
  }
  if (type != "VkRayTracingPipelineCreateInfoNV") fail("it was made from binaries, which are not recorded");
  return make_pipelines_by<VkRayTracingPipelineCreateInfoNV>(infos, commands_.CreateRayTracingPipelinesNV);
}

CallResult Recreation::make_shaders(const json& infos) {
  const auto* built = build<VkShaderCreateInfoEXT>(infos);
  std::vector<VkShaderEXT> shaders(infos.size());
  CallResult made{.result = timed([&] {
                    return required(commands_.CreateShadersEXT)(
                        device_.handle, static_cast<std::uint32_t>(shaders.size()), built, nullptr, shaders.data());
                  })};
  for (VkShaderEXT shader : shaders) made.handles.push_back(keep(shader, commands_.DestroyShaderEXT));
  return made;
}

VkShaderModule Recreation::find_module(const StageCode& code) {
  VkShaderModule& module = modules_[code.words.data()];
  if (module != VK_NULL_HANDLE) return module;
  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = code.words.size_bytes(),
                                      .pCode = code.words.data()};
  VkShaderModule made = VK_NULL_HANDLE;
  const VkResult result = timed([&] { return commands_.CreateShaderModule(device_.handle, &info, nullptr, &made); });
  if (result < 0) throw Refusal{result};
  const VkDebugUtilsObjectNameInfoEXT name{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                           .objectType = VK_OBJECT_TYPE_SHADER_MODULE,
                                           .objectHandle = keep(made, commands_.DestroyShaderModule),
                                           .pObjectName = code.name.c_str()};
  // The settings `only` and `skip` take names.
  if (!code.name.empty() && commands_.SetDebugUtilsObjectNameEXT) {
    commands_.SetDebugUtilsObjectNameEXT(device_.handle, &name);
  }
  return module = made;
}

void Recreation::add_code(void* stage, const std::string& variant) {
  const StageCode code = sources_.code(variant);
  if (sources_.within_abilities) device_.abilities.require(code.words);
  if (static_cast<VkBaseInStructure*>(stage)->sType == VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT) {
    auto* shader = static_cast<VkShaderCreateInfoEXT*>(stage);
    shader->codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT;
    shader->codeSize = code.words.size_bytes();
    shader->pCode = code.words.data();
    if (code.frozen) shader->pSpecializationInfo = nullptr;
  } else {
    auto* info = static_cast<VkPipelineShaderStageCreateInfo*>(stage);
    info->module = find_module(code);
    if (code.frozen) info->pSpecializationInfo = nullptr;
  }
}

}  // namespace whittle::cli
