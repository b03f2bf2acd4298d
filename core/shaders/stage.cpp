#include "core/shaders/stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace whittle {
namespace {

static_assert(std::endian::native == std::endian::little, "a narrow value is read into the low bytes of a wide one");

std::string value_text(const Constant& constant, std::span<const SpecConstant> declared) {
  const auto found = std::ranges::find(declared, constant.id, &SpecConstant::id);
  if (found != declared.end() && found->size == constant.size) {
    if (found->kind == ScalarKind::kBool) return constant.bits ? "true" : "false";
    if (found->kind == ScalarKind::kSigned) return std::to_string(sign_extend(constant.bits, constant.size));
    if (found->kind == ScalarKind::kUnsigned) return std::to_string(constant.bits);
    if (constant.size == 4) return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(constant.bits)));
    if (constant.size == 8) return fmt::format("{}", std::bit_cast<double>(constant.bits));
  }
  return fmt::format("{:#x}", constant.bits);
}

}  // namespace

void Stage::skip(Reason reason) {
  if (decided) return;
  ruling = {.outcome = Outcome::kSkipped, .reason = std::move(reason)};
  decided = true;
}

void Stage::replace(std::vector<std::uint32_t> words, Reason reason) {
  if (decided) return;
  ruling = {
      .outcome = Outcome::kReplaced, .reason = std::move(reason), .words = std::move(words), .needs_constants = true};
  decided = true;
}

void Stage::fall_back(Reason reason) {
  ruling.outcome = Outcome::kFallback;
  ruling.reason = std::move(reason);
}

void Stage::read_constants(const VkSpecializationInfo* info) {
  if (!info) return;
  constants.reserve(info->mapEntryCount);
  for (const VkSpecializationMapEntry& entry : std::span(info->pMapEntries, info->mapEntryCount)) {
    if (!info->pData || entry.offset >= info->dataSize || entry.size > info->dataSize - entry.offset) {
      skip(because<Why::kConstantOutside>(entry.constantID));
      continue;
    }
    Constant& constant = constants.emplace_back();
    constant.id = entry.constantID;
    constant.size = static_cast<std::uint32_t>(entry.size);
    std::memcpy(&constant.bits, static_cast<const char*>(info->pData) + entry.offset,
                std::min(entry.size, sizeof constant.bits));
  }
  std::ranges::stable_sort(constants, {}, &Constant::id);
  const auto repeated = std::ranges::adjacent_find(constants, {}, &Constant::id);
  if (repeated == constants.end()) return;
  skip(because<Why::kConstantTwice>(repeated->id));
  constants.erase(std::ranges::unique(constants, {}, &Constant::id).begin(), constants.end());
}

const Constant* Stage::find_constant(std::uint32_t id) const {
  const auto found = std::ranges::lower_bound(constants, id, {}, &Constant::id);
  return found != constants.end() && found->id == id ? &*found : nullptr;
}

std::span<const std::uint32_t> Stage::original_words() const {
  return shader ? shader->words() : std::span<const std::uint32_t>();
}

std::span<const std::uint32_t> Stage::driver_words() const { return rewritten() ? ruling.words : original_words(); }

std::string Stage::hash() const { return shader ? hash_text(shader->digest()) : std::string(); }

Digest Stage::content() const {
  const std::array parts = {shader ? shader->digest() : Digest(), digest(entry_point),
                            digest(std::as_bytes(std::span(constants)))};
  return digest(std::as_bytes(std::span(parts)), kind);
}

Digest Stage::linked_content() const {
  if (!read_outputs) return content();
  const std::array parts = {content(), digest(read_outputs->to_string())};
  return digest(std::as_bytes(std::span(parts)));
}

std::span<const Stage> stages_at(std::span<const Stage> stages, std::uint32_t index) {
  return std::ranges::equal_range(stages, index, {}, &Stage::index);
}

std::string pipeline_hash(std::span<const Stage> stages) {
  std::vector<Digest> parts;
  for (const Stage& stage : stages) parts.push_back(stage.content());
  return hash_text(digest(std::as_bytes(std::span(parts))));
}

std::string identify(const Stage& stage) {
  return fmt::format("{} shader {}{} (entry point {:?})", vulkan_stage_name(stage.kind),
                     stage.shader ? stage.hash() : "without SPIR-V",
                     stage.name.empty() ? "" : fmt::format(" {:?}", stage.name), stage.entry_point);
}

std::string describe(const Stage& stage) {
  if (stage.constants.empty()) return identify(stage) + " with no constants";
  const Module module = stage.shader ? stage.shader->analysis() : Module::analyse({});
  std::string text = identify(stage) + " with constants";
  for (const Constant& constant : stage.constants) {
    text += fmt::format(" {}={}", constant.id, value_text(constant, module.constants()));
  }
  return text;
}

}  // namespace whittle
