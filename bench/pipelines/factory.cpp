#include "bench/pipelines/factory.h"

#include <algorithm>

#include "cli/support/messages.h"
#include "gpu/graphics.h"

namespace whittle::bench {
namespace {

constexpr std::uint32_t kSlotBytes = 32;

VkFormat format_of(const Slot& slot) {
  if (slot.bits == 64) return slot.count > 2 ? VK_FORMAT_R64G64B64A64_SFLOAT : VK_FORMAT_R64G64_SFLOAT;
  if (slot.kind == ScalarKind::kFloat) return VK_FORMAT_R32G32B32A32_SFLOAT;
  return slot.kind == ScalarKind::kSigned ? VK_FORMAT_R32G32B32A32_SINT : VK_FORMAT_R32G32B32A32_UINT;
}

}  // namespace

PipelineFactory::PipelineFactory(const gpu::Device& device, Interface interface, std::span<const std::uint32_t> partner)
    : device_(device), interface_(std::move(interface)) {
  create_layout();
  if (interface_.stage == VK_SHADER_STAGE_COMPUTE_BIT) return;
  partner_ = gpu::create_module(device, partner);
  create_render_pass();
  if (interface_.stage != VK_SHADER_STAGE_VERTEX_BIT) return;
  for (const Slot& slot : interface_.inputs) {
    if (std::ranges::count(attributes_, slot.location, &VkVertexInputAttributeDescription::location) != 0) continue;
    attributes_.push_back({slot.location, 0, format_of(slot), slot.location * kSlotBytes});
  }
}

void PipelineFactory::create_layout() {
  const VkPhysicalDeviceLimits& limits = device_.properties().limits;
  if (interface_.sets.size() > limits.maxBoundDescriptorSets) cli::fail("it uses more sets than the device has");
  std::vector<VkDescriptorSetLayout> handles;
  for (const auto& set : interface_.sets) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    bindings.reserve(set.size());
    for (const auto& [number, binding] : set) bindings.push_back(binding);
    set_layouts_.push_back(device_.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                          {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = gpu::count(bindings),
                                           .pBindings = bindings.data()}));
    handles.push_back(set_layouts_.back().get());
  }
  const VkPushConstantRange constants{interface_.stage, 0, limits.maxPushConstantsSize};
  layout_ = device_.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                            .setLayoutCount = gpu::count(handles),
                            .pSetLayouts = handles.data(),
                            .pushConstantRangeCount = 1,
                            .pPushConstantRanges = &constants});
}

// The attachments are the colours, then the inputs, then depth.
void PipelineFactory::create_render_pass() {
  std::vector<VkFormat> formats(1, format_of({}));
  if (interface_.stage == VK_SHADER_STAGE_FRAGMENT_BIT) {
    for (const Slot& slot : interface_.outputs) {
      if (slot.location >= device_.properties().limits.maxColorAttachments) cli::fail("it has too many outputs");
      if (slot.location >= formats.size()) formats.resize(slot.location + 1, format_of({}));
      formats[slot.location] = format_of(slot);
    }
  }
  colour_attachments_ = gpu::count(formats);
  formats.resize(formats.size() + interface_.input_attachments, format_of({}));
  formats.push_back(gpu::kDepthFormat);

  std::vector<VkAttachmentDescription> attachments;
  std::vector<VkAttachmentReference> uses;
  for (const VkFormat format : formats) {
    uses.push_back({gpu::count(attachments), VK_IMAGE_LAYOUT_GENERAL});
    attachments.push_back({.format = format,
                           .samples = VK_SAMPLE_COUNT_1_BIT,
                           .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                           .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
  }
  const VkSubpassDescription subpass{.inputAttachmentCount = interface_.input_attachments,
                                     .pInputAttachments = &uses[colour_attachments_],
                                     .colorAttachmentCount = colour_attachments_,
                                     .pColorAttachments = uses.data(),
                                     .pDepthStencilAttachment = &uses.back()};
  render_pass_ = gpu::create_render_pass(device_, attachments, subpass);
}

std::vector<gpu::Owned<VkPipeline>> PipelineFactory::create(std::span<const Variant> variants, VkPipelineCache cache,
                                                            VkPipelineCreateFlags flags) const {
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  for (const Variant& variant : variants) {
    stages.emplace_back(gpu::stage_info(interface_.stage, variant.module, variant.values)).pName =
        interface_.entry_point.c_str();
  }
  std::vector<VkPipeline> handles(variants.size());
  if (interface_.stage == VK_SHADER_STAGE_COMPUTE_BIT) {
    create_compute(stages, cache, flags, handles.data());
  } else {
    create_graphics(stages, cache, flags, handles.data());
  }
  std::vector<gpu::Owned<VkPipeline>> pipelines;
  pipelines.reserve(handles.size());
  for (VkPipeline handle : handles) pipelines.push_back(device_.own(handle, vkDestroyPipeline));
  return pipelines;
}

void PipelineFactory::create_compute(Stages stages, VkPipelineCache cache, VkPipelineCreateFlags flags,
                                     VkPipeline* pipelines) const {
  std::vector<VkComputePipelineCreateInfo> infos;
  for (const VkPipelineShaderStageCreateInfo& stage : stages) {
    infos.push_back({.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                     .flags = flags,
                     .stage = stage,
                     .layout = layout_.get()});
  }
  gpu::check(vkCreateComputePipelines(device_.get(), cache, gpu::count(infos), infos.data(), nullptr, pipelines),
             "vkCreateComputePipelines");
}

void PipelineFactory::create_graphics(Stages stages, VkPipelineCache cache, VkPipelineCreateFlags flags,
                                      VkPipeline* pipelines) const {
  gpu::GraphicsState state(stages, layout_.get(), render_pass_.get());
  state.info.flags = flags;
  const VkVertexInputBindingDescription vertices{0, device_.properties().limits.maxVertexInputBindingStride,
                                                 VK_VERTEX_INPUT_RATE_VERTEX};
  state.vertex_input.vertexBindingDescriptionCount = 1;
  state.vertex_input.pVertexBindingDescriptions = &vertices;
  state.vertex_input.vertexAttributeDescriptionCount = gpu::count(attributes_);
  state.vertex_input.pVertexAttributeDescriptions = attributes_.data();
  const std::vector blends(colour_attachments_, state.attachment);
  state.blend.attachmentCount = colour_attachments_;
  state.blend.pAttachments = blends.data();

  const bool is_vertex = interface_.stage == VK_SHADER_STAGE_VERTEX_BIT;
  const VkPipelineShaderStageCreateInfo partner =
      gpu::stage_info(is_vertex ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_VERTEX_BIT, partner_.get());
  std::vector<std::array<VkPipelineShaderStageCreateInfo, 2>> pairs(stages.size());
  std::vector infos(stages.size(), state.info);
  for (std::size_t i = 0; i < stages.size(); ++i) {
    pairs[i] = {stages[i], partner};
    infos[i].stageCount = gpu::count(pairs[i]);
    infos[i].pStages = pairs[i].data();
  }
  gpu::check(vkCreateGraphicsPipelines(device_.get(), cache, gpu::count(infos), infos.data(), nullptr, pipelines),
             "vkCreateGraphicsPipelines");
}

}  // namespace whittle::bench
