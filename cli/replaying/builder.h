// Vulkan structures from the JSON that the layer's Describer wrote. Failures throw.
#pragma once

#include <cstddef>
#include <forward_list>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "core/structures/structures.h"

namespace whittle::cli {

class Builder {
 public:
  // Creates the object that stands in place of a handle.
  std::function<std::uint64_t(VkObjectType, const nlohmann::json&)> make_object;
  // Gives a stage its code, once the rest of it is built.
  std::function<void(void* stage, const nlohmann::json&)> add_code;
  // If it is set, it sees each structure first, and may throw.
  std::function<void(const Structure&, const nlohmann::json&)> check;

  // An array of structures with that sType. It lives until clear().
  void* build(VkStructureType tag, const nlohmann::json& array);
  void clear() { blocks_.clear(); }

 private:
  std::byte* allocate(std::size_t bytes);
  void fill(const Structure& structure, const nlohmann::json& json, std::byte* start);
  const void* build_chain(const nlohmann::json& links);
  void fill_field(const Field& field, const nlohmann::json& json, std::byte* owner);
  void fill_element(const Field& field, const nlohmann::json& json, std::byte* element);

  std::forward_list<std::vector<std::byte>> blocks_;
};

}  // namespace whittle::cli
