// glslang and spirv-opt, in this process.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace whittle::test {

enum class Stage : std::uint8_t {
  kVertex,
  kTessellationControl,
  kTessellationEvaluation,
  kGeometry,
  kFragment,
  kCompute,
  kTask,
  kMesh,
  kRayGeneration,
  kIntersection,
  kAnyHit,
  kClosestHit,
  kMiss,
  kCallable,
};

enum class DebugInfo : std::uint8_t { kNames, kLines, kNonSemantic };

struct CompileOptions {
  unsigned spirv_minor = 3;  // SPIR-V 1.N, for the oldest Vulkan that takes it
  DebugInfo debug = DebugInfo::kNames;
};

// Unoptimized, as glslang emits it. Without a #version line, it is 450. Throws glslang's log as std::runtime_error.
[[gnu::visibility("default")]] std::vector<std::uint32_t> compile_glsl(std::string_view source,
                                                                       Stage stage = Stage::kCompute,
                                                                       const CompileOptions& options = {});

// What `spirv-opt -O` gives, unvalidated; nothing if it fails.
[[gnu::visibility("default")]] std::optional<std::vector<std::uint32_t>> spirv_opt(
    std::span<const std::uint32_t> words);

}  // namespace whittle::test
