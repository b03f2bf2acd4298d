// What a device must have for a structure, a value or a SPIR-V capability to be used, from the registry.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace whittle {

inline constexpr std::string_view kCapabilitySubject = "Capability";

struct Provision {
  std::string_view subject;   // a structure's name, a Field::values, or kCapabilitySubject
  std::uint64_t value = 0;    // an enumerant or a single bit; 0 for a structure
  std::string_view provider;  // such as "Vulkan 1.3", "VK_EXT_mesh_shader" or "shaderInt64"
};

// Any one of them is enough. Empty if the registry names none.
std::span<const Provision> provisions_of(std::string_view subject, std::uint64_t value);

}  // namespace whittle
