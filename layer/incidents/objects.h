// Descriptions of the objects that a pipeline is made from, since Vulkan cannot be asked for them afterwards.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "incidents/graphics_state.h"
#include "loader/handle_map.h"

namespace whittle {

class Creation;
struct Device;

// Whole in itself: it holds the descriptions of the objects that it refers to, which may be destroyed before it.
struct Description {
  std::string json;
  std::vector<SubpassUse> subpasses;  // of a render pass

  // Of a pipeline library and those linked into it: each stage's JSON object, followed by a comma, and their code.
  std::string stages;
  std::vector<std::shared_ptr<const std::vector<std::uint32_t>>> code;
};

class Objects {
 public:
  // Hooks the commands that create and destroy them.
  void start(Device& device, bool has_libraries);

  // Null if it is not known.
  [[nodiscard]] std::shared_ptr<const Description> find(VkObjectType type, std::uint64_t handle) const;

  // Keeps those of a finished call's pipelines that are libraries.
  void note_libraries(const Creation& creation);

 private:
  struct Record {
    std::shared_ptr<const Description> description;
    bool operator==(const Record& other) const { return description->json == other.description->json; }
  };
  static constexpr std::array kTypes = {
      VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION, VK_OBJECT_TYPE_SAMPLER,     VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT,
      VK_OBJECT_TYPE_PIPELINE_LAYOUT,          VK_OBJECT_TYPE_RENDER_PASS, VK_OBJECT_TYPE_PIPELINE};
  static constexpr std::size_t kCommands = 15;

  template <std::size_t kCommand, VkObjectType kType, class Info, class Handle>
  static VKAPI_ATTR VkResult VKAPI_CALL create(VkDevice device, const Info* info,
                                               const VkAllocationCallbacks* allocator, Handle* handle);
  template <std::size_t kCommand, VkObjectType kType, class Handle>
  static VKAPI_ATTR void VKAPI_CALL destroy(VkDevice device, Handle handle, const VkAllocationCallbacks* allocator);

  static std::size_t index_of(VkObjectType type);
  void keep_code(std::span<const std::uint32_t> words, bool at_any_cost, Description& library);

  bool has_libraries_ = false;
  std::array<PFN_vkVoidFunction, kCommands> next_{};
  std::atomic<std::size_t> library_bytes_ = 0;  // outlives the records, which count down when they go
  std::array<HandleMap<std::uint64_t, Record>, kTypes.size()> records_;
};

// Defined by the add-on that owns them.
Objects& objects_of(VkDevice device);

}  // namespace whittle
