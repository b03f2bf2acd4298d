// Pipelines that are given by module identifiers (VK_EXT_shader_module_identifier).
//
// An application gets the identifier of its own code, but the driver has cached what it compiled, which is rewritten
// code. The constants are not known when an identifier is asked for, so the two are paired when a pipeline is made, in
// a note in Whittle's cache. A note covers all stages of one create info, as they are rewritten together. Without one
// the driver answers VK_PIPELINE_COMPILE_REQUIRED, as it always may, and the application comes back with its code.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/shaders/stage.h"
#include "layer/device/device.h"

namespace whittle {

// What stands for one stage in a driver's cache. It has no padding, so it can be stored and hashed.
struct Identity {
  std::uint32_t size = 0;  // 0 for a stage that was not rewritten
  std::uint32_t needs_constants = 0;
  std::array<std::uint8_t, VK_MAX_SHADER_MODULE_IDENTIFIER_SIZE_EXT> bytes{};
};

// For both, `stages` are all those of one create info, and `infos` is its array as the application gave it.

// Call it once the driver has made the pipeline.
void note_identities(Device& device, std::span<const Stage> stages,
                     std::span<const VkPipelineShaderStageCreateInfo> infos);

// If some stage is given by identifier and there is a note, settles every stage, and gives an identity for each.
std::vector<Identity> translate_identifiers(Device& device, std::span<Stage> stages,
                                            std::span<const VkPipelineShaderStageCreateInfo> infos);

}  // namespace whittle
