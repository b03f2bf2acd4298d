// The commands through which shaders reach the driver.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace whittle {

// The create infos are VkGraphicsPipelineCreateInfo, VkComputePipelineCreateInfo, VkRayTracingPipelineCreateInfoKHR,
// VkRayTracingPipelineCreateInfoNV and VkShaderCreateInfoEXT. The last makes VkShaderEXT, the others VkPipeline.
enum class Route : std::uint8_t { kGraphics, kCompute, kRayTracing, kRayTracingNv, kShaderObject };

constexpr std::string_view route_name(Route route) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"graphics", "compute", "ray-tracing", "ray-tracing", "shader-object"});
  return kNames.at(static_cast<std::size_t>(route));
}

}  // namespace whittle
