// What a pipeline must provide for a module, read from the module.
#pragma once

#include <vulkan/vulkan.h>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "whittle/optimizer.h"

namespace whittle::bench {

// A scalar or vector at one location. Arrays, matrices and structs are several.
struct Slot {
  std::uint32_t location = 0;
  std::uint32_t component = 0;
  ScalarKind kind = ScalarKind::kFloat;
  std::uint32_t bits = 32;
  std::uint32_t count = 1;
};

struct Interface {
  std::string entry_point;
  VkShaderStageFlagBits stage{};
  std::vector<std::map<std::uint32_t, VkDescriptorSetLayoutBinding>> sets;
  std::uint32_t input_attachments = 0;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
};

// For a valid module's first compute, vertex or fragment entry point; throws cli::Error if it has none.
// Arrays of descriptors are as long as the longest that any of the pipelines' values make them.
Interface read_interface(std::span<const std::uint32_t> words, std::span<const std::vector<SpecValue>> pipelines);

// The other half of a graphics pipeline: a shader that writes every input of a fragment shader, or reads every output
// of a vertex shader, so that the driver cannot remove code when it links the two.
std::vector<std::uint32_t> make_partner(const Interface& interface);

}  // namespace whittle::bench
