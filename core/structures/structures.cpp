#include "core/structures/structures.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

namespace whittle {
namespace layouts {

using enum Field::Kind;
using enum Field::Form;

#include "structures.inc"

}  // namespace layouts

const Structure* find_structure(VkStructureType tag) {
  static const auto by_tag = [] {
    auto sorted = layouts::kTagged;
    std::ranges::sort(sorted, {}, &Structure::tag);
    return sorted;
  }();
  const auto* found = std::ranges::lower_bound(by_tag, tag, {}, &Structure::tag);
  return found != by_tag.end() && (*found)->tag == tag ? *found : nullptr;
}

const Structure* find_structure(std::string_view name) {
  const auto* alias = std::ranges::find(layouts::kAliases, name, [](const auto& row) { return row.first; });
  if (alias != layouts::kAliases.end()) return alias->second;
  const auto* found = std::ranges::find(layouts::kTagged, name, &Structure::name);
  return found != layouts::kTagged.end() ? *found : nullptr;
}

bool is_irrelevant(VkStructureType tag) {
  constexpr std::array kTags = {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
                                VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO,
                                VK_STRUCTURE_TYPE_DEVICE_DEVICE_MEMORY_REPORT_CREATE_INFO_EXT,
                                VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
                                VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_FEEDBACK_CREATE_INFO_EXT,
                                VK_STRUCTURE_TYPE_RENDER_PASS_SUBPASS_FEEDBACK_CREATE_INFO_EXT,
                                VK_STRUCTURE_TYPE_OPAQUE_CAPTURE_DESCRIPTOR_DATA_CREATE_INFO_EXT,
                                VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT,
                                VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT};
  return std::ranges::count(kTags, tag) > 0;
}

}  // namespace whittle
