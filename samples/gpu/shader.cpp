#include "gpu/shader.h"

#include <bit>
#include <cstddef>
#include <fstream>
#include <stdexcept>

namespace gpu {

Words read_spirv(const std::filesystem::path& path) {
  Words words(std::filesystem::file_size(path) / sizeof(std::uint32_t));
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(std::span(words).size_bytes()))) {
    throw std::runtime_error("cannot read " + path.string());
  }
  return words;
}

Owned<VkShaderModule> create_module(const Device& device, std::span<const std::uint32_t> words) {
  return device.create(
      vkCreateShaderModule, vkDestroyShaderModule,
      {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = words.size_bytes(), .pCode = words.data()});
}

Specialization::Specialization(std::initializer_list<Constant> constants) {
  for (const Constant& constant : constants) add(constant);
}

void Specialization::add(const Constant& constant) {
  static_assert(std::endian::native == std::endian::little, "a narrow value is read from the first bytes of `bits`");
  const std::size_t offset = std::span(data_).size_bytes();
  entries_.push_back({constant.id, static_cast<std::uint32_t>(offset), constant.size});
  constants_.push_back(constant);
  data_.push_back(constant.bits);
}

const VkSpecializationInfo* Specialization::info() const {
  info_ = {count(entries_), entries_.data(), std::span(data_).size_bytes(), data_.data()};
  return constants_.empty() ? nullptr : &info_;
}

std::string Specialization::text() const {
  std::string line;
  for (const Constant& constant : constants_) {
    line += (line.empty() ? "" : " ") + std::to_string(constant.id) + "=" + std::to_string(constant.bits);
  }
  return line;
}

VkPipelineShaderStageCreateInfo stage_info(VkShaderStageFlagBits stage, VkShaderModule module,
                                           const VkSpecializationInfo* specialization) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = stage,
          .module = module,
          .pName = "main",
          .pSpecializationInfo = specialization};
}

}  // namespace gpu
