#include "incidents/objects.h"

#include <algorithm>
#include <bit>

#include "incidents/describer.h"
#include "incidents/stage_json.h"
#include "routes/creation.h"
#include "routes/pipeline_stages.h"

namespace whittle {
namespace {

// A library's code is kept only to explain a link that hangs, and a game may have tens of thousands of libraries.
constexpr std::size_t kMaxLibraryBytes = std::size_t{16} << 20U;

template <class Info>
std::vector<SubpassUse> subpass_uses(const Info& info) {
  std::vector<SubpassUse> uses;
  if constexpr (requires { info.pSubpasses; }) {
    const auto used = [](const auto& reference) { return reference.attachment != VK_ATTACHMENT_UNUSED; };
    for (const auto& subpass : std::span(info.pSubpasses, info.subpassCount)) {
      uses.push_back(
          {.colour = std::ranges::any_of(std::span(subpass.pColorAttachments, subpass.colorAttachmentCount), used),
           .depth_or_stencil = subpass.pDepthStencilAttachment && used(*subpass.pDepthStencilAttachment)});
    }
  }
  return uses;
}

template <class Info>
bool is_library(const Creation& creation, std::uint32_t index) {
  const Info& info = static_cast<const Info*>(creation.original_infos)[index];
  return effective_flags(info.pNext, info.flags) & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
}

bool makes_library(const Creation& creation, std::uint32_t index) {
  if (creation.route == Route::kGraphics) return is_library<VkGraphicsPipelineCreateInfo>(creation, index);
  return creation.route == Route::kRayTracing && is_library<VkRayTracingPipelineCreateInfoKHR>(creation, index);
}

}  // namespace

template <std::size_t kCommand, VkObjectType kType, class Info, class Handle>
VkResult Objects::create(VkDevice device, const Info* info, const VkAllocationCallbacks* allocator, Handle* handle) {
  Objects& objects = objects_of(device);
  const auto next = reinterpret_cast<decltype(&create<kCommand, kType, Info, Handle>)>(objects.next_[kCommand]);
  const VkResult result = next(device, info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  guarded([&] {
    auto description = std::make_shared<Description>();
    Describer(objects, description->json).write(vku::GetSType<Info>(), info);
    description->subpasses = subpass_uses(*info);
    objects.records_[index_of(kType)].add(std::bit_cast<std::uint64_t>(*handle), {std::move(description)});
  });
  return result;
}

template <std::size_t kCommand, VkObjectType kType, class Handle>
void Objects::destroy(VkDevice device, Handle handle, const VkAllocationCallbacks* allocator) {
  Objects& objects = objects_of(device);
  objects.records_[index_of(kType)].remove(std::bit_cast<std::uint64_t>(handle));
  reinterpret_cast<decltype(&destroy<kCommand, kType, Handle>)>(objects.next_[kCommand])(device, handle, allocator);
}

void Objects::start(Device& device, bool has_libraries) {
  constexpr VkObjectType kConversion = VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION;
  constexpr VkObjectType kSetLayout = VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT;
  constexpr VkObjectType kLayout = VK_OBJECT_TYPE_PIPELINE_LAYOUT;
  constexpr VkObjectType kPass = VK_OBJECT_TYPE_RENDER_PASS;
  using Conversion = VkSamplerYcbcrConversion;
  // Each hook knows its own place in this list. Destruction comes first, so that no record outlives its object even if
  // memory runs out here.
  const std::array<Hook, kCommands> hooks = {{
      {"vkDestroySamplerYcbcrConversion", destroy<0, kConversion, Conversion>},
      {"vkDestroySamplerYcbcrConversionKHR", destroy<1, kConversion, Conversion>},
      {"vkDestroySampler", destroy<2, VK_OBJECT_TYPE_SAMPLER, VkSampler>},
      {"vkDestroyDescriptorSetLayout", destroy<3, kSetLayout, VkDescriptorSetLayout>},
      {"vkDestroyPipelineLayout", destroy<4, kLayout, VkPipelineLayout>},
      {"vkDestroyRenderPass", destroy<5, kPass, VkRenderPass>},
      {"vkDestroyPipeline", destroy<6, VK_OBJECT_TYPE_PIPELINE, VkPipeline>},
      {"vkCreateSamplerYcbcrConversion", create<7, kConversion, VkSamplerYcbcrConversionCreateInfo, Conversion>},
      {"vkCreateSamplerYcbcrConversionKHR", create<8, kConversion, VkSamplerYcbcrConversionCreateInfo, Conversion>},
      {"vkCreateSampler", create<9, VK_OBJECT_TYPE_SAMPLER, VkSamplerCreateInfo, VkSampler>},
      {"vkCreateDescriptorSetLayout", create<10, kSetLayout, VkDescriptorSetLayoutCreateInfo, VkDescriptorSetLayout>},
      {"vkCreatePipelineLayout", create<11, kLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout>},
      {"vkCreateRenderPass", create<12, kPass, VkRenderPassCreateInfo, VkRenderPass>},
      {"vkCreateRenderPass2", create<13, kPass, VkRenderPassCreateInfo2, VkRenderPass>},
      {"vkCreateRenderPass2KHR", create<14, kPass, VkRenderPassCreateInfo2, VkRenderPass>},
  }};
  for (std::size_t i = 0; i < hooks.size(); ++i) {
    const Hook& hook = hooks[i];
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): each name is a literal
    if (has_libraries || hook.name != "vkDestroyPipeline") next_[i] = device.hook(hook.name.data(), hook.function);
  }
  has_libraries_ = has_libraries;
}

std::size_t Objects::index_of(VkObjectType type) {
  return static_cast<std::size_t>(std::ranges::find(kTypes, type) - kTypes.begin());
}

std::shared_ptr<const Description> Objects::find(VkObjectType type, std::uint64_t handle) const {
  if (index_of(type) == kTypes.size()) return nullptr;
  return records_[index_of(type)].find(handle).value_or(Record()).description;
}

void Objects::keep_code(std::span<const std::uint32_t> words, bool at_any_cost, Description& library) {
  if (words.empty() || (!at_any_cost && library_bytes_ + words.size_bytes() > kMaxLibraryBytes)) return;
  using Words = std::vector<std::uint32_t>;
  auto copy = std::make_unique<const Words>(words.begin(), words.end());
  library_bytes_ += words.size_bytes();
  library.code.push_back(std::shared_ptr<const Words>(copy.release(), [this](const Words* kept) {
    library_bytes_ -= std::span(*kept).size_bytes();
    delete kept;
  }));
}

void Objects::note_libraries(const Creation& creation) {
  if (!has_libraries_) return;
  const bool at_any_cost = !creation.device.instance.settings.dump_dir.empty();
  for (std::uint32_t index = 0; index < creation.count; ++index) {
    if (!makes_library(creation, index)) continue;
    VkPipeline handle = static_cast<const VkPipeline*>(creation.handles)[index];
    if (handle == VK_NULL_HANDLE) continue;
    auto library = std::make_shared<Description>();
    Describer describer(*this, library->json);
    describer.write(creation, index);
    for (const auto& linked : describer.libraries()) {
      library->stages += linked->stages;
      library->code.insert(library->code.end(), linked->code.begin(), linked->code.end());
    }
    for (const Stage& stage : creation.stages_of(index)) {
      append_stage_object(library->stages, stage);
      keep_code(stage.original_words(), at_any_cost, *library);
      if (stage.rewritten()) keep_code(stage.driver_words(), at_any_cost, *library);
    }
    records_[index_of(VK_OBJECT_TYPE_PIPELINE)].add(std::bit_cast<std::uint64_t>(handle), {std::move(library)});
  }
}

}  // namespace whittle
