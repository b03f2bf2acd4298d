#include "layer/routes/identifiers.h"

#include <algorithm>
#include <cstring>

#include "layer/create_infos/chain_copy.h"

namespace whittle {
namespace {

using IdentifierInfo = VkPipelineShaderStageModuleIdentifierCreateInfoEXT;

// A note does not say which shaders it covers, so it cannot follow settings that pick shaders, and would bring back
// code that the user has ruled out.
bool keeps_notes(const Device& device) {
  const Settings& settings = device.instance.settings;
  return device.uses_module_identifiers && settings.rewrite != Rewrite::kNever && settings.only.empty() &&
         settings.skip.empty() && settings.disable == 0 && settings.replace_dir.empty() && !settings.ab_live;
}

Identity identity_from(const std::uint8_t* bytes, std::uint32_t size) {
  Identity identity{.size = std::min(size, VK_MAX_SHADER_MODULE_IDENTIFIER_SIZE_EXT)};
  std::copy_n(bytes, identity.size, identity.bytes.data());
  return identity;
}

Identity identity_of(const Device& device, std::span<const std::uint32_t> words) {
  const VkShaderModuleCreateInfo code{
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = words.size_bytes(), .pCode = words.data()};
  VkShaderModuleIdentifierEXT identifier = vku::InitStructHelper();
  device.next.GetShaderModuleCreateInfoIdentifierEXT(device.handle, &code, &identifier);
  return identity_from(identifier.identifier, identifier.identifierSize);
}

Identity original_identity(const Device& device, const Stage& stage, const VkPipelineShaderStageCreateInfo& info) {
  if (info.module != VK_NULL_HANDLE) {
    VkShaderModuleIdentifierEXT identifier = vku::InitStructHelper();
    device.next.GetShaderModuleIdentifierEXT(device.handle, info.module, &identifier);
    return identity_from(identifier.identifier, identifier.identifierSize);
  }
  if (stage.shader) return identity_of(device, stage.original_words());
  const auto* given = find_in_chain<IdentifierInfo>(info.pNext);
  return given ? identity_from(given->pIdentifier, given->identifierSize) : Identity();
}

template <class Items>
Digest digest_of(Items items) {
  return digest(std::as_bytes(items));
}

Digest note_key(const Device& device, std::span<const Stage> stages,
                std::span<const VkPipelineShaderStageCreateInfo> infos) {
  const Settings& settings = device.instance.settings;
  std::vector<Digest> parts = {
      digest("identities"), digest_of(std::span(device.properties.pipelineCacheUUID)), device.validator.identity(),
      Digest{.high = static_cast<std::uint64_t>(settings.rewrite), .low = settings.keep_debug_info ? 1U : 0U}};
  for (const Stage& stage : stages) {
    const Identity original = original_identity(device, stage, infos[stage.position]);
    const bool ends_pipeline = !stage.reader && stage.read_outputs;
    parts.insert(parts.end(),
                 {Digest{.high = stage.kind, .low = ends_pipeline ? 1U : 0U}, digest_of(std::span(&original, 1)),
                  digest(stage.entry_point), digest_of(std::span(stage.constants))});
  }
  return digest_of(std::span(parts));
}

bool is_by_identifier(const Stage& stage) { return stage.ruling.reason.why == Why::kIdentifierOnly; }

// Chained code cannot be taken out of its chain.
bool can_take_identifier(const Stage& stage, const VkPipelineShaderStageCreateInfo& info) {
  return (!stage.decided || is_by_identifier(stage)) && !find_in_chain<VkShaderModuleCreateInfo>(info.pNext) &&
         (!find_in_chain<IdentifierInfo>(info.pNext) || ChainCopy::reaches<IdentifierInfo>(info.pNext));
}

}  // namespace

void note_identities(Device& device, std::span<const Stage> stages,
                     std::span<const VkPipelineShaderStageCreateInfo> infos) {
  if (!keeps_notes(device) || std::ranges::none_of(stages, &Stage::rewritten)) return;
  std::vector<Identity> identities;
  for (const Stage& stage : stages) {
    identities.push_back(stage.rewritten() ? identity_of(device, stage.driver_words()) : Identity());
    identities.back().needs_constants = stage.ruling.needs_constants ? 1 : 0;
  }
  const Digest key = note_key(device, stages, infos);
  const auto note = std::as_bytes(std::span(identities));
  const auto known = device.instance.cache.find(key);
  if (!known || !std::ranges::equal(*known, note)) device.instance.cache.store(key, note);
}

std::vector<Identity> translate_identifiers(Device& device, std::span<Stage> stages,
                                            std::span<const VkPipelineShaderStageCreateInfo> infos) {
  if (!keeps_notes(device) || std::ranges::none_of(stages, is_by_identifier)) return {};
  std::vector<Identity> identities(stages.size());
  const auto note = device.instance.cache.find(note_key(device, stages, infos));
  if (!note || note->size() != std::span(identities).size_bytes()) {
    device.lacks_identity_notes = true;
    return {};
  }
  std::memcpy(identities.data(), note->data(), note->size());
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (identities[i].size != 0 && !can_take_identifier(stages[i], infos[stages[i].position])) return {};
  }
  for (std::size_t i = 0; i < stages.size(); ++i) {
    stages[i].skip(because<Why::kProbe>());
    if (identities[i].size != 0) stages[i].ruling.reason = because<Why::kIdentifierTranslated>();
  }
  return identities;
}

}  // namespace whittle
