// An ordinary Vulkan program for the tests to run: incident-program MODE FILE[=VALUE]...
// A module is named after its file, and VALUE is its constant 0.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <list>
#include <map>
#include <thread>

#include "gpu/compute.h"
#include "gpu/graphics.h"

namespace {

struct Shader {
  std::string name;
  gpu::Words code;
  gpu::Specialization constants;
};

class Program {
 public:
  Program(const gpu::DeviceOptions& options, std::vector<Shader> shaders)
      : device_(options), shaders_(std::move(shaders)) {}

  void compute() {
    for (const Shader& shader : shaders_) {
      const auto pipeline = gpu::create_compute_pipeline(device_, bindings_.layout(), module(shader), shader.constants);
      std::printf("%u\n", gpu::dispatch(device_, bindings_, pipeline.get(), gpu::Words(4))[0]);
    }
  }

  void batch() {
    std::vector<VkComputePipelineCreateInfo> infos;
    infos.reserve(shaders_.size());
    for (const Shader& shader : shaders_) {
      infos.push_back({.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                       .stage = stage(VK_SHADER_STAGE_COMPUTE_BIT, shader),
                       .layout = bindings_.layout()});
    }
    std::vector<VkPipeline> pipelines(infos.size());
    gpu::check(vkCreateComputePipelines(device_.get(), {}, gpu::count(infos), infos.data(), nullptr, pipelines.data()),
               "batch");
    for (VkPipeline pipeline : pipelines) vkDestroyPipeline(device_.get(), pipeline, nullptr);
  }

  // For ever, on a thread for each shader.
  void churn() {
    std::list<std::jthread> threads;
    for (const Shader& shader : shaders_) {
      threads.emplace_back([&, handle = module(shader)] {
        for (std::uint32_t i = 0;; ++i) gpu::create_compute_pipeline(device_, bindings_.layout(), handle, {{0, i % 8}});
      });
    }
    std::fputs("churning\n", stderr);
  }

  // Ctrl-C ends it by way of a handler.
  void polite() {
    std::signal(SIGINT, [](int) { std::exit(0); });  // NOLINT(bugprone-signal-handler): as many programs do
    compute();
  }

  void graphics() {
    made({stage(VK_SHADER_STAGE_VERTEX_BIT, shaders_.at(0)), stage(VK_SHADER_STAGE_FRAGMENT_BIT, shaders_.at(1))});
  }

  void libraries() {
    const auto library = [&](VkGraphicsPipelineLibraryFlagsEXT subsets, const VkPipelineShaderStageCreateInfo& info) {
      const VkGraphicsPipelineLibraryCreateInfoEXT part{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                                                        nullptr, subsets};
      return made({info}, &part);
    };
    const std::array parts = {library(VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                                          VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
                                      stage(VK_SHADER_STAGE_VERTEX_BIT, shaders_.at(0))),
                              library(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                                          VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
                                      stage(VK_SHADER_STAGE_FRAGMENT_BIT, shaders_.at(1)))};
    modules_.clear();
    const std::array handles = {parts[0].get(), parts[1].get()};
    const VkPipelineLibraryCreateInfoKHR link{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, 2,
                                              handles.data()};
    gpu::GraphicsState state({}, {}, {});
    state.info = {.sType = state.info.sType, .pNext = &link, .layout = graphics_layout_.get()};
    std::ignore = state.create(device_);
  }

  void object() {
    VkDescriptorSetLayout set_layout = bindings_.set_layout();
    const Shader& shader = shaders_.at(0);
    const VkShaderCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                     .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                     .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                     .codeSize = shader.code.size() * 4,
                                     .pCode = shader.code.data(),
                                     .pName = "main",
                                     .setLayoutCount = 1,
                                     .pSetLayouts = &set_layout,
                                     .pSpecializationInfo = shader.constants.info()};
    VkShaderEXT handle = VK_NULL_HANDLE;
    gpu::check(command<PFN_vkCreateShadersEXT>("vkCreateShadersEXT")(device_.get(), 1, &info, nullptr, &handle),
               "object");
    command<PFN_vkDestroyShaderEXT>("vkDestroyShaderEXT")(device_.get(), handle, nullptr);
  }

 private:
  template <class Function>
  Function command(const char* name) const {
    return reinterpret_cast<Function>(vkGetDeviceProcAddr(device_.get(), name));
  }

  [[nodiscard]] gpu::Owned<VkDescriptorSetLayout> create_sampler_set() const {
    VkSampler sampler = sampler_.get();
    const auto* ignored = reinterpret_cast<const VkSampler*>(std::uintptr_t{0x40});
    const std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
        {{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, VK_SHADER_STAGE_ALL, &sampler},
         {1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_ALL, ignored}}};
    return device_.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                          {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                           .bindingCount = 2,
                           .pBindings = bindings.data()});
  }

  [[nodiscard]] gpu::Owned<VkPipelineLayout> create_graphics_layout() const {
    const std::array sets = {bindings_.set_layout(), sampler_set_.get()};
    return device_.create(
        vkCreatePipelineLayout, vkDestroyPipelineLayout,
        {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 2, .pSetLayouts = sets.data()});
  }

  VkShaderModule module(const Shader& shader) {
    VkShaderModule handle = modules_.emplace_back(gpu::create_module(device_, shader.code)).get();
    const VkDebugUtilsObjectNameInfoEXT name{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                             VK_OBJECT_TYPE_SHADER_MODULE, reinterpret_cast<std::uint64_t>(handle),
                                             shader.name.c_str()};
    command<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT")(device_.get(), &name);
    return handle;
  }

  VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits kind, const Shader& shader) {
    return gpu::stage_info(kind, module(shader), shader.constants.info());
  }

  gpu::Owned<VkPipeline> made(const std::vector<VkPipelineShaderStageCreateInfo>& stages,
                              const void* library = nullptr) {
    gpu::GraphicsState state(stages, graphics_layout_.get(), pass_.get());
    state.attachment.blendEnable = VK_TRUE;
    state.info.pNext = library;
    state.info.flags = library ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0;
    return state.create(device_);
  }

  gpu::Device device_;
  std::vector<Shader> shaders_;
  gpu::Bindings bindings_{device_, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}, 16};
  gpu::Owned<VkRenderPass> pass_ = gpu::create_render_pass(device_, true, true);
  gpu::Owned<VkSampler> sampler_ = device_.create(vkCreateSampler, vkDestroySampler,
                                                  {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .maxLod = 2.5});
  gpu::Owned<VkDescriptorSetLayout> sampler_set_ = create_sampler_set();
  gpu::Owned<VkPipelineLayout> graphics_layout_ = create_graphics_layout();
  std::vector<gpu::Owned<VkShaderModule>> modules_;
};

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argv[1];
  std::vector<Shader> shaders;
  for (const std::string word : std::span(argv + 2, argv + argc)) {
    const std::string file = word.substr(0, word.find('='));
    Shader& shader = shaders.emplace_back(Shader{file, gpu::read_spirv(file), {}});
    if (file != word) shader.constants.add({0, std::stoull(word.substr(file.size() + 1), nullptr, 0)});
  }
  gpu::DeviceOptions options{.instance_extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}};
  VkPhysicalDeviceShaderObjectFeaturesEXT objects{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, nullptr,
                                                  VK_TRUE};
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, nullptr, VK_TRUE};
  if (mode == "object") {
    options.device_extensions = {VK_EXT_SHADER_OBJECT_EXTENSION_NAME};
    options.device_next = &objects;
  } else if (mode == "libraries") {
    options.device_extensions = {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
                                 VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME};
    options.device_next = &libraries;
  }
  const std::map<std::string, void (Program::*)()> modes = {
      {"compute", &Program::compute},     {"untidy", &Program::compute}, {"polite", &Program::polite},
      {"batch", &Program::batch},         {"churn", &Program::churn},    {"graphics", &Program::graphics},
      {"libraries", &Program::libraries}, {"object", &Program::object}};
  Program program(options, std::move(shaders));
  (program.*modes.at(mode))();
  if (mode == "untidy") std::exit(0);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "program: %s\n", error.what());
  return 1;
}
