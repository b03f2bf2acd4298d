#include "cli/replaying/abilities.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/support/instructions.h"
#include "cli/support/messages.h"
#include "core/structures/providers.h"

namespace whittle::cli {
namespace {

using nlohmann::json;

void require_provider(const Abilities& abilities, std::string_view subject, std::uint64_t value) {
  std::string_view missing;
  for (const Provision& provision : provisions_of(subject, value)) {
    if (abilities.kept.contains(provision.provider)) return;
    if (abilities.lacking.contains(provision.provider)) missing = provision.provider;
  }
  if (missing.empty()) return;
  // A version's name does not tell what in it is needed.
  if (missing.starts_with("Vulkan ")) fail("this device lacks {}, for a {}", missing, subject);
  fail("this device lacks {}", missing);
}

void require_value(const Abilities& abilities, const Field& field, std::uint64_t value) {
  if (field.kind != Field::Kind::kUnsigned) return require_provider(abilities, field.values, value);
  if (field.values.starts_with("VkPipelineCreateFlagBits")) value &= ~std::uint64_t{abilities.idle_flags()};
  for (; value != 0; value &= value - 1) require_provider(abilities, field.values, value & ~(value - 1));
}

void require_limits(const Abilities& abilities, std::string_view structure, const json& described) {
  const auto number = [&](const char* member) { return described.value(member, std::uint64_t{0}); };
  const auto at_most = [](std::uint64_t needed, std::uint32_t limit, const char* name) {
    if (needed > limit) fail("this device's {} is {}, and {} is needed", name, limit, needed);
  };
  const VkPhysicalDeviceLimits& limits = abilities.limits;
  at_most(number("setLayoutCount"), limits.maxBoundDescriptorSets, "maxBoundDescriptorSets");
  at_most(number("colorAttachmentCount"), limits.maxColorAttachments, "maxColorAttachments");
  at_most(number("viewportCount"), limits.maxViewports, "maxViewports");
  if (structure == "VkPushConstantRange") {
    at_most(number("offset") + number("size"), limits.maxPushConstantsSize, "maxPushConstantsSize");
  } else if (structure == "VkVertexInputAttributeDescription") {
    at_most(number("location") + 1, limits.maxVertexInputAttributes, "maxVertexInputAttributes");
  } else if (structure == "VkVertexInputBindingDescription") {
    at_most(number("binding") + 1, limits.maxVertexInputBindings, "maxVertexInputBindings");
  }
  const std::uint64_t size = number("requiredSubgroupSize");
  const VkPhysicalDeviceSubgroupSizeControlProperties& sizes = abilities.subgroup_sizes;
  if (size != 0 && (size < sizes.minSubgroupSize || size > sizes.maxSubgroupSize)) {
    fail("this device lacks subgroups of {}", size);
  }
}

}  // namespace

VkPipelineCreateFlags Abilities::idle_flags() const {
  if (!lacking.contains(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME)) return 0;
  return VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR | VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
}

void Abilities::require(const Structure& structure, const json& described) const {
  require_provider(*this, structure.name, 0);
  for (const Field& field : structure.fields) {
    const auto member = described.find(field.name);
    if (field.values.empty() || member == described.end()) continue;
    // A single value is a range of one.
    for (const json& value : *member) require_value(*this, field, value);
  }
  require_limits(*this, structure.name, described);
}

void Abilities::require(std::span<const std::uint32_t> code) const {
  for (const RawInstruction instruction : instructions_of(code)) {
    // Capabilities come first.
    if (instruction.opcode() != spv::OpCapability) return;
    for (const std::uint32_t capability : instruction.words_from(1)) {
      require_provider(*this, kCapabilitySubject, capability);
    }
  }
}

}  // namespace whittle::cli
