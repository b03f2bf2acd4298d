// The words that the layer writes and the command line reads.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace whittle {

inline constexpr const char* kLayerName = "VK_LAYER_WHITTLE_optimizer";
inline constexpr const char* kLayerDescription = "Specializes and optimizes SPIR-V shaders at pipeline creation";
inline constexpr const char* kEnableVariable = "WHITTLE";
inline constexpr const char* kDisableVariable = "DISABLE_WHITTLE";
// Names a second report, through which `whittle run` gets its summary without displacing the user's own.
inline constexpr const char* kSummaryVariable = "WHITTLE_RUN_REPORT";
// Added to that report's name, it names a file to which each instance appends the path of the layer's library.
inline constexpr const char* kLoadedSuffix = ".loaded";

inline constexpr int kReportVersion = 1;

enum class Outcome : std::uint8_t { kOptimized, kUnchanged, kSkipped, kReplaced, kFallback };

// Indexed by Outcome.
inline constexpr std::array<std::string_view, 5> kOutcomeNames = {"optimized", "unchanged", "skipped", "replaced",
                                                                  "fallback"};

constexpr std::string_view outcome_name(Outcome outcome) { return kOutcomeNames[static_cast<std::size_t>(outcome)]; }

struct StageName {
  std::string_view name;
  std::uint32_t execution_model;  // spv::ExecutionModel
  std::uint32_t vulkan_bit;       // VkShaderStageFlagBits; 0 if Vulkan has none
};

// Task and mesh shaders have two execution models each: EXT's, then NV's.
inline constexpr std::array<StageName, 17> kStageNames = {{
    {"vertex", 0, 0x1},
    {"tessellation-control", 1, 0x2},
    {"tessellation-evaluation", 2, 0x4},
    {"geometry", 3, 0x8},
    {"fragment", 4, 0x10},
    {"compute", 5, 0x20},
    {"kernel", 6, 0},
    {"task", 5364, 0x40},
    {"mesh", 5365, 0x80},
    {"task", 5267, 0x40},
    {"mesh", 5268, 0x80},
    {"ray-generation", 5313, 0x100},
    {"any-hit", 5315, 0x200},
    {"closest-hit", 5316, 0x400},
    {"miss", 5317, 0x800},
    {"intersection", 5314, 0x1000},
    {"callable", 5318, 0x2000},
}};

constexpr std::string_view stage_name(std::uint32_t execution_model) {
  for (const StageName& stage : kStageNames) {
    if (stage.execution_model == execution_model) return stage.name;
  }
  return "unknown";
}

constexpr std::string_view vulkan_stage_name(std::uint32_t vulkan_bit) {
  for (const StageName& stage : kStageNames) {
    if (stage.vulkan_bit == vulkan_bit && vulkan_bit != 0) return stage.name;
  }
  return "unknown";
}

}  // namespace whittle
