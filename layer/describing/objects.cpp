#include "layer/describing/objects.h"

#include <algorithm>
#include <bit>

#include "core/formats/stage_json.h"
#include "layer/describing/describer.h"
#include "layer/describing/pipeline_traits.h"

namespace whittle {
namespace {

// A library's code is kept only to explain a link that hangs, and a game may have tens of thousands of libraries.
constexpr std::size_t kMaxLibraryBytes = std::size_t{16} << 20U;

template <class Info>
std::vector<Attachments> subpasses_of(const void* create_info) {
  const Info& info = *static_cast<const Info*>(create_info);
  const auto is_used = [&](const auto& reference) { return reference.attachment < info.attachmentCount; };
  std::vector<Attachments> all;
  for (const auto& subpass : std::span(info.pSubpasses, info.subpassCount)) {
    Attachments& attachments = all.emplace_back();
    attachments.depth_or_stencil = subpass.pDepthStencilAttachment && is_used(*subpass.pDepthStencilAttachment);
    for (const auto& reference : std::span(subpass.pColorAttachments, subpass.colorAttachmentCount)) {
      attachments.colour.push_back(is_used(reference) ? info.pAttachments[reference.attachment].format
                                                      : VK_FORMAT_UNDEFINED);
    }
  }
  return all;
}

}  // namespace

void Objects::add(VkObjectType type, std::uint64_t handle, VkStructureType tag, const void* info) {
  auto description = std::make_shared<Description>();
  JsonWriter out;
  Describer(*this, out).write(tag, info);
  description->json = out.text();
  if (tag == VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO)
    description->subpasses = subpasses_of<VkRenderPassCreateInfo>(info);
  if (tag == VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2)
    description->subpasses = subpasses_of<VkRenderPassCreateInfo2>(info);
  records_[index_of(type)].add(handle, {std::move(description)});
}

Attachments Objects::subpass_of(const VkGraphicsPipelineCreateInfo& info) const {
  const auto pass = find(VK_OBJECT_TYPE_RENDER_PASS, std::bit_cast<std::uint64_t>(info.renderPass));
  return pass && info.subpass < pass->subpasses.size() ? pass->subpasses[info.subpass] : Attachments();
}

std::string Objects::name_of(std::span<const Stage> stages, std::span<const VkPipeline> libraries) const {
  if (!stages.empty() || libraries.empty()) return pipeline_hash(stages);
  std::string parts;
  for (VkPipeline library : libraries) parts += name_of(library);
  return hash_text(digest(parts));
}

std::string Objects::name_of(VkPipeline library) const {
  const auto found = find(VK_OBJECT_TYPE_PIPELINE, std::bit_cast<std::uint64_t>(library));
  return found ? found->name : std::string();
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

void Objects::add_library(VkPipeline handle, Route route, const void* infos, std::uint32_t index,
                          std::span<const Stage> stages, bool at_any_cost) {
  auto library = std::make_shared<Description>();
  JsonWriter out;
  Describer describer(*this, out);
  describer.write(route, infos, index, stages);
  library->json = out.text();
  library->name = name_of(stages_at(stages, index), traits_of(route, infos, index).libraries);
  for (const auto& linked : describer.libraries()) {
    library->stages.insert(library->stages.end(), linked->stages.begin(), linked->stages.end());
    library->code.insert(library->code.end(), linked->code.begin(), linked->code.end());
  }
  for (const Stage& stage : stages_at(stages, index)) {
    library->stages.push_back(stage_json(stage));
    keep_code(stage.original_words(), at_any_cost, *library);
    if (stage.rewritten()) keep_code(stage.driver_words(), at_any_cost, *library);
  }
  records_[index_of(VK_OBJECT_TYPE_PIPELINE)].add(std::bit_cast<std::uint64_t>(handle), {std::move(library)});
}

}  // namespace whittle
