// Writes Vulkan structures as JSON, with the objects that they name in place of handles. It runs before every driver
// call, so it builds no tree. A member that is zero, null or ignored is omitted. What matters but cannot be
// described is marked as left out, so that the call is never replayed without it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/shaders/stage.h"
#include "core/structures/structures.h"
#include "core/text/json_writer.h"
#include "layer/create_infos/route.h"
#include "layer/describing/objects.h"

namespace whittle {

class Describer {
 public:
  Describer(const Objects& objects, JsonWriter& out) : objects_(objects), out_(out) {}

  // Each writes one JSON value.
  void write(VkStructureType tag, const void* info);
  // One of the application's create infos, given all of them and all their stages. A stage's code is named by its
  // variant.
  void write(Route route, const void* infos, std::uint32_t index, std::span<const Stage> stages);

  // Those that what was written links.
  [[nodiscard]] const std::vector<std::shared_ptr<const Description>>& libraries() const { return libraries_; }

  // If it is set, an object is written as the name that this gives for its description.
  std::function<std::string(std::string_view)> name_object;

 private:
  void read_graphics_state(const VkGraphicsPipelineCreateInfo& info);
  // Nothing if no rule says whether the pointer is valid.
  [[nodiscard]] std::optional<bool> may_read(const Field& field, const std::byte* owner) const;
  bool write_structure(const Structure& structure, const std::byte* start, bool in_chain);
  void write_chain(const void* next);
  void write_left_out(VkStructureType tag);
  void write_field(const Field& field, const std::byte* owner, VkStructureType owner_tag);
  void write_union(const Field& field, const std::byte* owner, VkStructureType owner_tag);
  bool write_element(const Field& field, const std::byte* element);

  const Objects& objects_;
  JsonWriter& out_;
  std::vector<std::shared_ptr<const Description>> libraries_;

  // Of the create info being written.
  std::span<const Stage> stages_;  // those not yet met
  std::uint32_t position_ = 0;
  std::optional<GraphicsState> graphics_;
};

}  // namespace whittle
