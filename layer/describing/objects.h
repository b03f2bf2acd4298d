// Descriptions of the objects that a pipeline is made from, since Vulkan cannot be asked for them afterwards.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "core/shaders/stage.h"
#include "layer/create_infos/route.h"
#include "layer/describing/graphics_state.h"
#include "layer/support/handle_map.h"

namespace whittle {

// Whole in itself: it holds the descriptions of the objects that it refers to, which may be destroyed before it.
struct Description {
  std::string json;
  std::vector<Attachments> subpasses;  // of a render pass
  std::string name;                    // of a pipeline library

  // Of a pipeline library and those linked into it: each stage's JSON object, and their code.
  std::vector<std::string> stages;
  std::vector<std::shared_ptr<const std::vector<std::uint32_t>>> code;
};

class Objects {
 public:
  // `info` is the create info, of any of the types in kTypes but a pipeline.
  void add(VkObjectType type, std::uint64_t handle, VkStructureType tag, const void* info);
  // One create info of a finished call, as for Describer::write(). Its code is kept only within a limit, unless
  // `at_any_cost`.
  void add_library(VkPipeline handle, Route route, const void* infos, std::uint32_t index,
                   std::span<const Stage> stages, bool at_any_cost);
  void remove(VkObjectType type, std::uint64_t handle) { records_[index_of(type)].remove(handle); }

  // Null if it is not known.
  [[nodiscard]] std::shared_ptr<const Description> find(VkObjectType type, std::uint64_t handle) const;

  // A pipeline's hash, alike in every run: that of its stages, or without any, that of its libraries' hashes.
  [[nodiscard]] std::string name_of(std::span<const Stage> stages, std::span<const VkPipeline> libraries) const;
  // Empty if it is not known.
  [[nodiscard]] std::string name_of(VkPipeline library) const;

  // None if the pipeline's render pass is not known.
  [[nodiscard]] Attachments subpass_of(const VkGraphicsPipelineCreateInfo& info) const;

 private:
  struct Record {
    std::shared_ptr<const Description> description;
    bool operator==(const Record& other) const { return description->json == other.description->json; }
  };
  static constexpr std::array kTypes = {
      VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION, VK_OBJECT_TYPE_SAMPLER,     VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT,
      VK_OBJECT_TYPE_PIPELINE_LAYOUT,          VK_OBJECT_TYPE_RENDER_PASS, VK_OBJECT_TYPE_PIPELINE};

  static std::size_t index_of(VkObjectType type);
  void keep_code(std::span<const std::uint32_t> words, bool at_any_cost, Description& library);

  std::atomic<std::size_t> library_bytes_ = 0;  // outlives the records, which count down when they go
  std::array<HandleMap<std::uint64_t, Record>, kTypes.size()> records_;
};

}  // namespace whittle
