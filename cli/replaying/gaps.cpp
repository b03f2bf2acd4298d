#include "cli/replaying/gaps.h"

#include <fmt/format.h>
#include <vulkan/vk_enum_string_helper.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/structures/structures.h"

namespace whittle::cli {
namespace {

using nlohmann::json;

// Whittle 0.1.0 omitted these arrays without a mark.
struct UnmarkedArray {
  std::string_view owner;
  const char* switched_on_by;
  const char* name;
  VkDynamicState replaced_by = VK_DYNAMIC_STATE_MAX_ENUM;
};
constexpr auto kUnmarkedArrays = std::to_array<UnmarkedArray>({
    {"VkPipelineViewportWScalingStateCreateInfoNV", "viewportWScalingEnable", "pViewportWScalings",
     VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_NV},
    {"VkPipelineViewportShadingRateImageStateCreateInfoNV", "viewportCount", "pShadingRatePalettes",
     VK_DYNAMIC_STATE_VIEWPORT_SHADING_RATE_PALETTE_NV},
    {"VkPipelineCoverageModulationStateCreateInfoNV", "coverageModulationTableEnable", "pCoverageModulationTable",
     VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_NV},
    {"VkAttachmentSampleCountInfoAMD", "colorAttachmentCount", "pColorAttachmentSamples"},
});

std::string tag_text(int tag) {
  const std::string_view name = tag < 0 ? "" : string_VkStructureType(static_cast<VkStructureType>(tag));
  return name.starts_with("VK_STRUCTURE_TYPE_") ? std::string(name) : fmt::format("a structure with sType {}", tag);
}

// A member of one of the structures in the chain.
json chained_member(const json& info, std::string_view structure, const char* member) {
  for (const json& link : info.value("pNext", json::array())) {
    if (link.value("sType", "") == structure && link.contains(member)) return link[member];
  }
  return nullptr;
}

bool holds_null(const json& owner, const char* member) {
  const auto value = owner.find(member);
  return value != owner.end() &&
         (value->is_null() || (value->is_array() && std::ranges::any_of(*value, &json::is_null)));
}

class GapFinder {
 public:
  // `pipeline` is the graphics pipeline's create info that holds the value, if any does.
  void search(const json& value, const json* pipeline = nullptr) {
    if (value.is_object()) {
      const std::string type = value.value("sType", "");
      if (type == "VkGraphicsPipelineCreateInfo") check_linked_state(*(pipeline = &value));
      check_structure(value, type);
      check_objects(value);
      if (pipeline) check_arrays(value, type, *pipeline);
    }
    if (!value.is_structured()) return;
    for (const json& part : value) search(part, pipeline);
  }

  std::set<std::string> gaps;

 private:
  void check_structure(const json& value, const std::string& type) {
    if (value.contains("left_out")) {
      const int tag = value["left_out"];
      if (tag < 0 || !is_irrelevant(static_cast<VkStructureType>(tag)))
        gaps.insert(tag_text(tag) + " was left out of it");
    }
    if (!type.empty() && !find_structure(type)) gaps.insert("this build of Whittle does not know " + type);
    if (type == "VkComputePipelineIndirectBufferInfoNV") gaps.insert(type + " points into the program's own memory");
  }

  // Null stands for a handle of which the layer had no record. A pipeline without shaders may ignore some.
  void check_objects(const json& value) {
    const bool has_shaders = value.contains("stage") || value.contains("pStages");
    for (const char* member : {"layout", "renderPass"}) {
      if (has_shaders && holds_null(value, member)) gaps.insert(fmt::format("its {} was not recorded", member));
    }
    for (const char* member : {"conversion", "pImmutableSamplers", "pLibraries"}) {
      if (holds_null(value, member)) gaps.insert(fmt::format("an object in {} was not recorded", member));
    }
  }

  void check_arrays(const json& value, std::string_view type, const json& pipeline) {
    for (const UnmarkedArray& array : kUnmarkedArrays) {
      if (type != array.owner || !value.contains(array.switched_on_by) || value.contains(array.name)) continue;
      const auto dynamic = pipeline.value("/pDynamicState/pDynamicStates"_json_pointer, std::vector<VkDynamicState>());
      if (std::ranges::count(dynamic, array.replaced_by) == 0)
        gaps.insert(fmt::format("{} was left out of it", array.name));
    }
  }

  // Where a linked library decides which of the pipeline's own pointers are valid, the layer follows none.
  void check_linked_state(const json& pipeline) {
    const json subsets = chained_member(pipeline, "VkGraphicsPipelineLibraryCreateInfoEXT", "flags");
    if (subsets.is_null() || chained_member(pipeline, "VkPipelineLibraryCreateInfoKHR", "pLibraries").is_null()) return;
    if ((subsets.get<VkFlags>() & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT) != 0) return;
    gaps.insert("the state that the pipeline adds to its libraries was not recorded");
  }
};

}  // namespace

std::set<std::string> find_gaps(const json& described) {
  GapFinder finder;
  finder.search(described);
  return std::move(finder.gaps);
}

}  // namespace whittle::cli
