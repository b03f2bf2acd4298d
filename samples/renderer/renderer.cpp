#include "renderer.h"

#include <chrono>

#include "scene.h"

namespace {

enum Binding : std::uint32_t { kSceneBinding, kTexturesBinding, kSunShadowBinding, kSpotShadowBinding };

constexpr VkVertexInputBindingDescription kVertexBuffer{0, sizeof(Vertex), VK_VERTEX_INPUT_RATE_VERTEX};
constexpr std::array<VkVertexInputAttributeDescription, 4> kAttributes = {{
    {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, position)},
    {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, normal)},
    {2, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, tangent)},
    {3, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(Vertex, u)},
}};

gpu::Owned<VkPipeline> create_pipeline(const gpu::Device& device, VkPipelineLayout layout, VkRenderPass pass,
                                       std::initializer_list<VkPipelineShaderStageCreateInfo> stages) {
  gpu::GraphicsState state(stages, layout, pass);
  state.vertex_input.vertexBindingDescriptionCount = 1;
  state.vertex_input.pVertexBindingDescriptions = &kVertexBuffer;
  state.vertex_input.vertexAttributeDescriptionCount = gpu::count(kAttributes);
  state.vertex_input.pVertexAttributeDescriptions = kAttributes.data();
  return state.create(device);
}

gpu::Owned<VkSampler> create_sampler(const gpu::Device& device, VkFilter filter, VkSamplerAddressMode edges) {
  return device.create(vkCreateSampler, vkDestroySampler,
                       {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                        .magFilter = filter,
                        .minFilter = filter,
                        .addressModeU = edges,
                        .addressModeV = edges});
}

void draw_objects(VkCommandBuffer commands, const Pipelines& pipelines, const std::vector<Material>& materials,
                  View view) {
  const bool shadow = view != kCameraView;
  // From near to far, so that hidden pixels are not shaded: the exhibits, then the floor and the sky.
  for (std::size_t turn = 0; turn < materials.size() - (shadow ? kFirstExhibit : 0); ++turn) {
    const std::size_t index = (turn + kFirstExhibit) % materials.size();
    const Object object{placement(index), materials[index].factors, view};
    const auto& pipeline = shadow ? pipelines.shadow : pipelines.by_material[index];
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.get());
    vkCmdPushConstants(commands, pipelines.bindings.layout(), VK_SHADER_STAGE_ALL, 0, sizeof(object), &object);
    const auto first_vertex = static_cast<std::int32_t>(kShapeVertices) * static_cast<int>(materials[index].shape);
    vkCmdDrawIndexed(commands, kShapeIndices, 1, 0, first_vertex, 0);
  }
}

}  // namespace

Pipelines::Pipelines(const gpu::Device& device, const std::filesystem::path& shaders,
                     const std::vector<Material>& materials)
    : bindings(device,
               {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
               sizeof(Object)) {
  const gpu::Words vertex_code = gpu::read_spirv(shaders / "mesh.vert.spv");
  const gpu::Words fragment_code = gpu::read_spirv(shaders / "material.frag.spv");
  ubershader_bytes = std::span(fragment_code).size_bytes();
  const auto shadow_pass = gpu::create_render_pass(device, false, true);
  const auto main_pass = gpu::create_render_pass(device, true, true);

  const auto start = std::chrono::steady_clock::now();
  const auto vertex = gpu::create_module(device, vertex_code);
  const auto fragment = gpu::create_module(device, fragment_code);
  const auto vertex_stage = gpu::stage_info(VK_SHADER_STAGE_VERTEX_BIT, vertex.get());
  shadow = create_pipeline(device, bindings.layout(), shadow_pass.get(), {vertex_stage});
  for (const Material& material : materials) {
    const gpu::Specialization constants = material.specialization();
    by_material.push_back(create_pipeline(
        device, bindings.layout(), main_pass.get(),
        {vertex_stage, gpu::stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, fragment.get(), constants.info())}));
  }
  milliseconds = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

std::vector<std::uint32_t> render(const gpu::Device& device, const Pipelines& pipelines,
                                  const std::vector<Material>& materials, VkExtent2D size, std::uint32_t frames) {
  const std::vector<Vertex> vertices = shape_vertices();
  const std::vector<std::uint32_t> indices = shape_indices();
  const gpu::Buffer vertex_buffer(device, std::as_bytes(std::span(vertices)));
  const gpu::Buffer index_buffer(device, std::as_bytes(std::span(indices)));
  const gpu::Buffer scene(device, sizeof(Scene));
  const gpu::Image textures(device, gpu::kColourFormat, {kTextureSize, kTextureSize}, kTextureCount);
  textures.write(device, texture_pixels());
  const gpu::Image sun_shadow(device, gpu::kDepthFormat, {2048, 2048});
  const gpu::Image spot_shadow(device, gpu::kDepthFormat, {1024, 1024});
  const gpu::Image colour(device, gpu::kColourFormat, size);
  const gpu::Image depth(device, gpu::kDepthFormat, size);
  const std::array<gpu::Target, 3> targets = {
      // by View
      {{device, &colour, &depth}, {device, nullptr, &sun_shadow}, {device, nullptr, &spot_shadow}}};

  const auto repeating = create_sampler(device, VK_FILTER_LINEAR, VK_SAMPLER_ADDRESS_MODE_REPEAT);
  const auto clamped = create_sampler(device, VK_FILTER_NEAREST, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE);
  pipelines.bindings.set(kSceneBinding, scene);
  pipelines.bindings.set(kTexturesBinding, textures, repeating.get());
  pipelines.bindings.set(kSunShadowBinding, sun_shadow, clamped.get());
  pipelines.bindings.set(kSpotShadowBinding, spot_shadow, clamped.get());

  for (std::uint32_t frame = 0; frame < frames; ++frame) {
    scene.as<Scene>()[0] = scene_at(static_cast<float>(frame) / 60, size);
    for (const View view : {kSunView, kSpotView, kCameraView}) {
      device.run([&](VkCommandBuffer commands) {
        targets.at(view).begin(commands);
        VkBuffer buffer = vertex_buffer.get();
        const VkDeviceSize offset = 0;
        vkCmdBindVertexBuffers(commands, 0, 1, &buffer, &offset);
        vkCmdBindIndexBuffer(commands, index_buffer.get(), 0, VK_INDEX_TYPE_UINT32);
        pipelines.bindings.bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
        draw_objects(commands, pipelines, materials, view);
        vkCmdEndRenderPass(commands);
      });
    }
  }
  return colour.read(device);
}
