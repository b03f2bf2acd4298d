#include "support/lavapipe.h"

#include <stdexcept>

#include "gpu/graphics.h"
#include "support/compiler.h"

namespace whittle::test {
namespace {

// The file's name holds the architecture on some releases only.
std::string find_lavapipe_manifest() {
  for (const auto& entry : std::filesystem::directory_iterator("/usr/share/vulkan/icd.d")) {
    const std::string name = entry.path().filename();
    if (name.starts_with("lvp_icd.") && name != "lvp_icd.i686.json") return entry.path();
  }
  throw std::runtime_error("lavapipe is missing: install mesa-vulkan-drivers");
}

}  // namespace

Environment lavapipe_environment() {
  return {{"VK_ICD_FILENAMES", find_lavapipe_manifest()},
          {"VK_DRIVER_FILES", std::nullopt},
          {"MESA_SHADER_CACHE_DISABLE", "true"},
          {"NODEVICE_SELECT", "1"}};
}

const gpu::Device& lavapipe() {
  // Never destroyed: at exit, the driver's own static objects may be gone first.
  static const gpu::Device* const device = [] {
    const ScopedEnvironment driver(lavapipe_environment());
    const ScopedEnvironment no_layer(Environment{{"DISABLE_WHITTLE", "1"}});
    return new gpu::Device();
  }();
  return *device;
}

const gpu::Words& full_screen_vertex_shader() {
  static const gpu::Words words =
      compile_glsl("void main() { gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1); }",
                   Stage::kVertex, {.spirv_minor = 0});
  return words;
}

gpu::Words render_fragment(const gpu::Device& device, std::span<const std::uint32_t> code,
                           const gpu::Specialization& specialization, const gpu::Words& data, VkExtent2D extent) {
  const gpu::Buffer buffer(device, std::as_bytes(std::span(data)));
  const gpu::Bindings bindings(device, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER});
  bindings.set(0, buffer);
  bindings.set(1, buffer);
  const gpu::Image image(device, gpu::kColourFormat, extent);
  const gpu::Target target(device, &image, nullptr);
  const auto vertex = gpu::create_module(device, full_screen_vertex_shader());
  const auto fragment = gpu::create_module(device, code);
  const std::array stages = {gpu::stage_info(VK_SHADER_STAGE_VERTEX_BIT, vertex.get()),
                             gpu::stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, fragment.get(), specialization.info())};
  const auto pipeline = gpu::GraphicsState(stages, bindings.layout(), target.render_pass()).create(device);
  device.run([&](VkCommandBuffer commands) {
    target.begin(commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.get());
    bindings.bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands);
  });
  return image.read(device);
}

}  // namespace whittle::test
