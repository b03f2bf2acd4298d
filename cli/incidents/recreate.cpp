#include "cli/incidents/recreate.h"

#include <dlfcn.h>
#include <vulkan/utility/vk_dispatch_table.h>
#include <vulkan/vk_enum_string_helper.h>

#include <algorithm>
#include <bit>
#include <map>
#include <nlohmann/json.hpp>
#include <vulkan/utility/vk_struct_helper.hpp>

#include "cli/incidents/builder.h"
#include "cli/support/messages.h"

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

void check(VkResult result, std::string_view what) {
  if (result < 0) fail("cannot {}: {}", what, string_VkResult(result));
}

template <class Item, class Enumerate>
std::vector<Item> enumerate(const Enumerate& call) {
  std::uint32_t count = 0;
  check(call(&count, nullptr), "ask the Vulkan loader");
  std::vector<Item> items(count);
  check(call(&count, items.data()), "ask the Vulkan loader");
  items.resize(count);
  return items;
}

// Loaded only now, so that the other subcommands work on a machine without Vulkan.
PFN_vkGetInstanceProcAddr load_vulkan() {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (!loader) fail("cannot load Vulkan: {}", dlerror());
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
}

class Recreation {
 public:
  Recreation(const Incident& incident, bool rewritten) : incident_(incident), rewritten_(rewritten) {
    builder_.make_object = [this](VkObjectType type, const json& object) {
      auto& handle = objects_[object.dump()];
      if (handle == 0) handle = make_object(type, object);
      return handle;
    };
    builder_.add_code = [this](void* stage, const json& described) { add_code(stage, described.at("variant")); };
  }

  // Gives the extensions that it had to do without.
  std::vector<std::string> create_device(const json& recorded) {
    create_instance(recorded.at("instance_api_version"));
    VkPhysicalDevice physical = choose_device(recorded);
    json description = recorded.at("create_info");
    // No queue is used, another device may not have these, and a priority may take privileges.
    description["pQueueCreateInfos"] = json::parse(R"([{"pQueuePriorities":[1]}])");
    const auto offered = enumerate<VkExtensionProperties>(
        [&](auto... out) { return instance_commands_.EnumerateDeviceExtensionProperties(physical, nullptr, out...); });
    json kept = json::array();
    std::vector<std::string> lacking;
    for (const json& name : description.value("ppEnabledExtensionNames", json::array())) {
      if (std::ranges::any_of(offered, [&](const auto& extension) { return name == extension.extensionName; })) {
        kept.push_back(name);
      } else {
        warn("this device lacks {}", name.dump());
        lacking.push_back(name);
      }
    }
    description["ppEnabledExtensionNames"] = kept;
    check(create_device_(physical, build<VkDeviceCreateInfo>(json::array({description})), nullptr, &device_),
          "create a device with the incident's features");
    vkuInitDeviceDispatchTable(device_, &commands_, get_device_command_);
    return lacking;
  }

  VkResult call(const json& infos) try {
    if (incident_.route == kModuleRoute) {
      make_module(incident_.stages.at(0).stage);
      return VK_SUCCESS;
    }
    if (infos.empty()) fail("the incident has no create info");
    if (incident_.route != "shader-object") return make_pipelines(infos).first;
    std::vector<VkShaderEXT> shaders(infos.size());
    return required(commands_.CreateShadersEXT)(device_, static_cast<std::uint32_t>(infos.size()),
                                                build<VkShaderCreateInfoEXT>(infos), nullptr, shaders.data());
  } catch (const Refusal& refusal) {
    return refusal.result;
  }

 private:
  template <class Function>
  static Function required(Function command) {
    if (!command) fail("this device lacks a command that the incident needs");
    return command;
  }

  template <class Info>
  Info* build(const json& array) {
    return static_cast<Info*>(builder_.build(vku::GetSType<Info>(), array));
  }

  void create_instance(std::uint32_t api_version) {
    const PFN_vkGetInstanceProcAddr get = load_vulkan();
    const auto list =
        reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(get({}, "vkEnumerateInstanceExtensionProperties"));
    // Whichever of them the device's extensions depend on.
    const auto offered = enumerate<VkExtensionProperties>([&](auto... out) { return list(nullptr, out...); });
    std::vector<const char*> extensions;
    for (const VkExtensionProperties& extension : offered) {
      const std::string_view name = extension.extensionName;
      // A window system's own would have its server contacted.
      const bool windowed = name.ends_with("_surface") && name != VK_KHR_SURFACE_EXTENSION_NAME;
      if (!windowed && !name.starts_with("VK_LUNARG_")) extensions.push_back(extension.extensionName);
    }
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = api_version};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application,
                                    .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                    .ppEnabledExtensionNames = extensions.data()};
    check(reinterpret_cast<PFN_vkCreateInstance>(get({}, "vkCreateInstance"))(&info, nullptr, &instance_),
          "create a Vulkan instance");
    vkuInitInstanceDispatchTable(instance_, &instance_commands_, get);
    create_device_ = reinterpret_cast<PFN_vkCreateDevice>(get(instance_, "vkCreateDevice"));
    get_device_command_ = reinterpret_cast<PFN_vkGetDeviceProcAddr>(get(instance_, "vkGetDeviceProcAddr"));
  }

  [[nodiscard]] VkPhysicalDeviceProperties properties_of(VkPhysicalDevice physical) const {
    VkPhysicalDeviceProperties properties{};
    instance_commands_.GetPhysicalDeviceProperties(physical, &properties);
    return properties;
  }

  VkPhysicalDevice choose_device(const json& recorded) {
    const auto all = enumerate<VkPhysicalDevice>(
        [&](auto... out) { return instance_commands_.EnumeratePhysicalDevices(instance_, out...); });
    if (all.empty()) fail("there is no Vulkan device");
    const auto likeness = [&](VkPhysicalDevice physical) {
      const VkPhysicalDeviceProperties properties = properties_of(physical);
      return std::array{recorded.at("vendor_id") == properties.vendorID,
                        recorded.at("device_id") == properties.deviceID,
                        recorded.at("driver_version") == properties.driverVersion};
    };
    VkPhysicalDevice best = std::ranges::max(all, {}, likeness);
    if (std::ranges::count(likeness(best), false) > 0) {
      warn("the incident is from another device or driver version ({}); this is {}", incident_.device_name,
           std::string_view(properties_of(best).deviceName));
    }
    return best;
  }

  template <class Info, class Handle>
  std::uint64_t make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                     const json& description) {
    Handle handle = VK_NULL_HANDLE;
    check(required(create)(device_, build<Info>(json::array({description})), nullptr, &handle),
          "create an object from a " + description.value("sType", ""));
    return std::bit_cast<std::uint64_t>(handle);
  }

  std::uint64_t make_object(VkObjectType type, const json& object) {
    const auto either = [](auto core, auto extension) { return core ? core : extension; };
    switch (type) {
      case VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION:
        return make(either(commands_.CreateSamplerYcbcrConversion, commands_.CreateSamplerYcbcrConversionKHR), object);
      case VK_OBJECT_TYPE_SAMPLER:
        return make(commands_.CreateSampler, object);
      case VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT:
        return make(commands_.CreateDescriptorSetLayout, object);
      case VK_OBJECT_TYPE_PIPELINE_LAYOUT:
        return make(commands_.CreatePipelineLayout, object);
      case VK_OBJECT_TYPE_RENDER_PASS:
        if (object.at("sType") == "VkRenderPassCreateInfo") return make(commands_.CreateRenderPass, object);
        return make(either(commands_.CreateRenderPass2, commands_.CreateRenderPass2KHR), object);
      case VK_OBJECT_TYPE_PIPELINE: {
        const auto [result, library] = make_pipelines(json::array({object}));
        if (result < 0) throw Refusal{result};
        return std::bit_cast<std::uint64_t>(library);
      }
      default:
        fail("cannot create a {}", string_VkObjectType(type));
    }
  }

  template <class Info, class Create, class... Before>
  std::pair<VkResult, VkPipeline> make_pipelines_by(const json& described, Create create, Before... before) {
    const std::span infos(build<Info>(described), described.size());
    for (Info& info : infos) {
      info.flags &= ~kDroppedFlags;
      auto* flags2 = vku::FindStructInPNextChain<VkPipelineCreateFlags2CreateInfo>(const_cast<void*>(info.pNext));
      if (flags2) flags2->flags &= ~VkPipelineCreateFlags2{kDroppedFlags};
    }
    std::vector<VkPipeline> pipelines(infos.size());
    const VkResult result =
        required(create)(device_, before..., VkPipelineCache(), static_cast<std::uint32_t>(infos.size()), infos.data(),
                         nullptr, pipelines.data());
    return {result, pipelines.front()};
  }

  // Gives the first of them.
  std::pair<VkResult, VkPipeline> make_pipelines(const json& infos) {
    const std::string type = infos.at(0).is_object() ? infos.at(0).value("sType", "") : "";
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
    if (type != "VkRayTracingPipelineCreateInfoNV") fail("the pipeline was made from binaries, which are not recorded");
    return make_pipelines_by<VkRayTracingPipelineCreateInfoNV>(infos, commands_.CreateRayTracingPipelinesNV);
  }

  [[nodiscard]] std::span<const std::uint32_t> code_of(const Stage& stage) const {
    const auto words = rewritten_ ? stage.driver_words() : stage.original_words();
    if (!words.empty()) return words;
    fail(
        "the code of a {} stage is not in the incident: it came without SPIR-V, its file is gone, or it is in a "
        "pipeline library (with dump_dir set, the code of every library is kept)",
        vulkan_stage_name(stage.kind));
  }

  VkShaderModule make_module(const Stage& stage) {
    const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code_of(stage).size_bytes(),
                                        .pCode = code_of(stage).data()};
    VkShaderModule module = VK_NULL_HANDLE;
    const VkResult result = commands_.CreateShaderModule(device_, &info, nullptr, &module);
    if (result < 0) throw Refusal{result};
    return module;
  }

  void add_code(void* built, const std::string& variant) {
    const auto found = std::ranges::find(incident_.stages, variant, &IncidentStage::variant);
    if (found == incident_.stages.end()) fail("the incident has no stage {}", variant);
    const Stage& stage = found->stage;
    const bool frozen = rewritten_ && stage.rewritten() && !stage.ruling.needs_constants;
    if (auto* shader = static_cast<VkShaderCreateInfoEXT*>(built);
        shader->sType == VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT) {
      shader->codeSize = code_of(stage).size_bytes();
      shader->pCode = code_of(stage).data();
      if (frozen) shader->pSpecializationInfo = nullptr;
    } else {
      auto* info = static_cast<VkPipelineShaderStageCreateInfo*>(built);
      info->module = make_module(stage);
      if (frozen) info->pSpecializationInfo = nullptr;
    }
  }

  const Incident& incident_;
  bool rewritten_;
  Builder builder_;
  std::map<std::string, std::uint64_t> objects_;  // by description

  VkInstance instance_ = VK_NULL_HANDLE;
  VkuInstanceDispatchTable instance_commands_{};
  PFN_vkCreateDevice create_device_ = nullptr;
  PFN_vkGetDeviceProcAddr get_device_command_ = nullptr;
  VkDevice device_ = VK_NULL_HANDLE;
  VkuDeviceDispatchTable commands_{};
};

}  // namespace

VkResult recreate(const Incident& incident, bool rewritten, const Starting& starting) try {
  const json description = json::parse(incident.json);
  Recreation recreation(incident, rewritten);
  starting(recreation.create_device(description.at("device")));
  return recreation.call(description.at("create_infos"));
} catch (const json::exception& error) {
  fail("{} is damaged: {}", kIncidentFile, error.what());
}

}  // namespace whittle::cli
