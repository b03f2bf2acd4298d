// Shader modules and their specialization.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "gpu/device.h"

namespace gpu {

using Words = std::vector<std::uint32_t>;

Words read_spirv(const std::filesystem::path& path);

Owned<VkShaderModule> create_module(const Device& device, std::span<const std::uint32_t> words);

struct Constant {
  std::uint32_t id = 0;
  std::uint64_t bits = 0;
  std::uint32_t size = 4;  // in bytes
};

class Specialization {
 public:
  Specialization() = default;
  Specialization(std::initializer_list<Constant> constants);

  void add(const Constant& constant);

  [[nodiscard]] const std::vector<Constant>& constants() const { return constants_; }
  // Null without constants. Valid until this object changes or moves.
  [[nodiscard]] const VkSpecializationInfo* info() const;
  // "ID=VALUE ID=VALUE ...", with each value's bits in decimal.
  [[nodiscard]] std::string text() const;

 private:
  std::vector<Constant> constants_;
  std::vector<VkSpecializationMapEntry> entries_;
  std::vector<std::uint64_t> data_;  // no padding: drivers key their caches on every byte
  mutable VkSpecializationInfo info_{};
};

// The entry point "main" of a module.
VkPipelineShaderStageCreateInfo stage_info(VkShaderStageFlagBits stage, VkShaderModule module,
                                           const VkSpecializationInfo* specialization = nullptr);

}  // namespace gpu
