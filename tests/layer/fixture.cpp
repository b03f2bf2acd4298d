#include "layer/fixture.h"

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/settings/settings.h"
#include "core/system/os.h"
#include "whittle/validate.h"

namespace whittle::test {

namespace fs = std::filesystem;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, version, shader, name, stage, entry_point, outcome, reason, why, route,
                                   pipeline, result, constants, time_us, cached, bytes_in, bytes_out, call, index)

fs::path new_vulkan_prefix() {
  const std::string given = os::environment("WHITTLE_NEW_VULKAN");
  const fs::path prefix = given.empty() ? SOURCE_FOLDER "/build/new-vulkan" : given;
  return fs::exists(prefix / "lib/libvulkan.so.1") ? prefix : fs::path();
}

bool on_new_vulkan() { return !os::environment("WHITTLE_TEST_ON_NEW_VULKAN").empty(); }

std::string current_test() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  return std::string(test.test_suite_name()) + "." + test.name();
}

std::vector<std::string> test_command(const std::string& filter) {
  return {fs::read_symlink("/proc/self/exe"), "--gtest_brief=1", "--gtest_filter=" + filter};
}

void rerun_on_new_vulkan(const std::string& filter) {
  const ProcessResult result = run_process(
      test_command(filter),
      {.environment = {{"LD_LIBRARY_PATH", new_vulkan_prefix() / "lib"}, {"WHITTLE_TEST_ON_NEW_VULKAN", "1"}}});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_THAT(result.out, Not(HasSubstr("] 0 tests")));
}

std::vector<Record> read_report(const fs::path& path) {
  std::vector<Record> records;
  std::istringstream lines(fs::exists(path) ? read_file(path) : "");
  for (std::string line; std::getline(lines, line);) records.push_back(nlohmann::json::parse(line));
  return records;
}

Words branching_shader(int arms) {
  std::ostringstream source;
  source << "layout(constant_id = 0) const uint mode = 0;\n"
            "layout(binding = 0) buffer Data { uint data[]; };\n"
            "void main() {\n"
            "  data[0] = mode + 100;\n";
  for (int arm = 0; arm < arms; ++arm) {
    source << "  if (mode == " << arm << ") {\n    uint sum = data[1];\n"
           << "    for (uint i = 0; i < data[2]; ++i) sum = sum * " << arm + 3 << " + (data[i & 3] ^ (sum >> 3));\n"
           << "    data[3] = sum > data[2] ? sum - data[1] : sum * data[2] + " << arm << ";\n  }\n";
  }
  return compile_glsl(source.str() + "}", Stage::kCompute, {.spirv_minor = 0});
}

Words small_shader(Stage stage) {
  std::string head = "#version 460\n";
  std::string body;
  if (stage >= Stage::kRayGeneration) {
    head += "#extension GL_EXT_ray_tracing : require\n";
  } else if (stage == Stage::kTask || stage == Stage::kMesh) {
    head += "#extension GL_EXT_mesh_shader : require\nlayout(local_size_x = 1) in;\n";
    head += stage == Stage::kMesh ? "layout(points, max_vertices = 1, max_primitives = 1) out;\n" : "";
    body = stage == Stage::kMesh ? "SetMeshOutputsEXT(0, 0);" : "EmitMeshTasksEXT(1, 1, 1);";
  } else if (stage == Stage::kFragment) {
    head += "layout(location = 0) out vec4 colour;\n";
    body = "colour = vec4(1);";
  } else if (stage == Stage::kGeometry) {
    head += "layout(points) in; layout(points, max_vertices = 1) out;\n";
  } else if (stage == Stage::kTessellationControl) {
    head += "layout(vertices = 3) out;\n";
  } else if (stage == Stage::kTessellationEvaluation) {
    head += "layout(triangles) in;\n";
  }
  return compile_glsl(head +
                          "layout(constant_id = 0) const uint mode = 0;\n"
                          "layout(binding = 0) buffer Data { uint data[]; };\n"
                          "void main() { if (mode == 1) data[0] = 1;" +
                          body + "}",
                      stage, {.spirv_minor = 5});
}

Words assembled(std::string_view text) {
  Assembly assembly = assemble(text, SPV_ENV_UNIVERSAL_1_0);
  EXPECT_EQ(assembly.fault, "");
  return std::move(assembly.words);
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

VkDebugUtilsMessengerCreateInfoEXT messenger_info(std::string& text, VkDebugUtilsMessageSeverityFlagsEXT severities) {
  return {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
          .messageSeverity = severities,
          .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
          .pfnUserCallback =
              [](auto, auto, const VkDebugUtilsMessengerCallbackDataEXT* data, void* sink) {
                *static_cast<std::string*>(sink) += std::string(data->pMessage) + '\n';
                return VK_FALSE;
              },
          .pUserData = &text};
}

gpu::Owned<VkDebugUtilsMessengerEXT> create_messenger(VkInstance instance,
                                                      const VkDebugUtilsMessengerCreateInfoEXT& info) {
  const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
  const auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT"));
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  gpu::check(create(instance, &info, nullptr, &messenger), "vkCreateDebugUtilsMessengerEXT");
  return {messenger, [=](VkDebugUtilsMessengerEXT owned) { destroy(instance, owned, nullptr); }};
}

LayerTest::LayerTest() {
  driver() = {};
  for (const Setting& setting : setting_table()) set(std::string(setting.key), std::nullopt);
  set_environment(lavapipe_environment());
  set_environment({{"VK_ICD_FILENAMES", DRIVER_MANIFEST},
                   {"WHITTLE", "1"},
                   {"DISABLE_WHITTLE", std::nullopt},
                   {"VK_INSTANCE_LAYERS", std::nullopt},
                   {"VK_LAYER_PATH", std::nullopt},
                   {"VK_LAYER_SETTINGS_PATH", home.path()},
                   {"XDG_DATA_DIRS", BUILD_FOLDER "/share"},
                   {"XDG_DATA_HOME", home / "data"},
                   {"XDG_CACHE_HOME", home / "cache"},
                   {"XDG_STATE_HOME", home / "state"}});
  set("rewrite", "always");
  set("report", home / "report.jsonl");
  set("log_file", home / "log");
}

LayerTest::~LayerTest() {
  restart();
  EXPECT_EQ(validation_errors_, "");
  EXPECT_EQ(driver().misuses, 0);
  EXPECT_THAT(driver().modules, IsEmpty());
  EXPECT_THAT(driver().objects, IsEmpty());
}

void LayerTest::set(const std::string& key, const std::optional<std::string>& value) {
  set_environment({{environment_variable(*find_setting(key)), value}});
}

void LayerTest::use_lavapipe() {
  options.core_features = true;
  set_environment(lavapipe_environment());
  if (!on_new_vulkan()) return;
  set_environment({{"VK_ICD_FILENAMES", fs::directory_iterator(new_vulkan_prefix() / "share/vulkan/icd.d")->path()}});
}

void LayerTest::use_validated_lavapipe() {
  use_lavapipe();
  validated_ = true;
  options.instance_extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  const fs::path share = on_new_vulkan() ? new_vulkan_prefix() / "share" : "/usr/share";
  set_environment({{"VK_LAYER_PATH", share / "vulkan/explicit_layer.d"}});
  // An implicit layer comes before one that the application names.
  options.layers.push_back("VK_LAYER_KHRONOS_validation");
}

void LayerTest::use_faulty_layer(const std::string& fault) {
  set_environment({{"XDG_DATA_DIRS", FAULTY_FOLDER "/share"}, {"WHITTLE_TEST_FAULT", fault}});
}

const gpu::Device& LayerTest::device() {
  if (device_) return *device_;
  device_.emplace(options);
  if (validated_) {
    owned_.push_back(create_messenger(
        device_->instance(), messenger_info(validation_errors_, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT)));
  }
  return *device_;
}

void LayerTest::restart() {
  while (!owned_.empty()) owned_.pop_back();
  device_.reset();
}

Record LayerTest::last_record() const {
  const std::vector<Record> records = report();
  return records.at(records.size() - 1);
}

std::vector<std::string> LayerTest::outcomes() const {
  std::vector<std::string> result;
  for (const Record& record : report()) result.push_back(record.outcome);
  return result;
}

std::string LayerTest::log() const { return fs::exists(home / "log") ? read_file(home / "log") : ""; }

VkShaderModule LayerTest::module(const Words& code) {
  const gpu::Owned<VkShaderModule> created = gpu::create_module(device(), code);
  owned_.push_back(created);
  return created.get();
}

VkComputePipelineCreateInfo LayerTest::compute_info(const Words& code, const gpu::Specialization& constants) {
  return {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = gpu::stage_info(VK_SHADER_STAGE_COMPUTE_BIT, module(code), constants_.emplace_front(constants).info())};
}

VkResult LayerTest::create(const std::vector<VkComputePipelineCreateInfo>& infos,
                           const VkAllocationCallbacks* allocator) {
  pipelines.resize(infos.size());
  const VkResult result =
      vkCreateComputePipelines(device().get(), {}, gpu::count(infos), infos.data(), allocator, pipelines.data());
  for (VkPipeline pipeline : pipelines) owned_.push_back(device().own(pipeline, vkDestroyPipeline));
  return result;
}

VkResult LayerTest::create(const VkGraphicsPipelineCreateInfo& info) {
  pipelines.resize(1);
  const VkResult result = vkCreateGraphicsPipelines(device().get(), {}, 1, &info, nullptr, pipelines.data());
  owned_.push_back(device().own(pipelines[0], vkDestroyPipeline));
  return result;
}

SeenStage LayerTest::compile(const Words& code, const gpu::Specialization& constants) {
  EXPECT_EQ(create({compute_info(code, constants)}), VK_SUCCESS);
  return last_stage();
}

const SeenStage& LayerTest::last_stage(std::size_t position) {
  return driver().calls.at(driver().calls.size() - 1).seen.at(0).stages.at(position);
}

}  // namespace whittle::test
