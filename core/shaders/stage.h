// One shader stage on its way to the driver, whatever the route.
#pragma once

#include <vulkan/vulkan.h>

#include <memory>
#include <string>
#include <vector>

#include "core/shaders/ruling.h"
#include "core/shaders/shader.h"
#include "core/system/stopwatch.h"

namespace whittle {

// One of the application's specialization values. It has no padding, so it can be hashed.
struct Constant {
  std::uint32_t id = 0;
  std::uint32_t size = 0;  // in bytes
  std::uint64_t bits = 0;  // the first eight of them
};

constexpr std::int64_t sign_extend(std::uint64_t bits, std::uint32_t bytes) {
  const std::uint32_t spare = 64 - 8 * bytes;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

// The colour attachments that a pipeline certainly writes, with a bit for each location.
struct ColourWrites {
  std::uint32_t any = 0;
  std::uint32_t all_four_components = 0;
};

struct Stage {
  // These settle the stage's fate, unless it is settled already.
  void skip(Reason reason);
  // The words must have been validated. The driver also gets the application's constants.
  void replace(std::vector<std::uint32_t> words, Reason reason);
  // The driver gets the original after all.
  void fall_back(Reason reason);

  // Skips the stage if the values are malformed.
  void read_constants(const VkSpecializationInfo* info);
  [[nodiscard]] const Constant* find_constant(std::uint32_t id) const;

  // Whether the driver is to get Ruling::words.
  [[nodiscard]] bool rewritten() const {
    return ruling.outcome == Outcome::kOptimized || ruling.outcome == Outcome::kReplaced;
  }
  [[nodiscard]] std::span<const std::uint32_t> original_words() const;
  [[nodiscard]] std::span<const std::uint32_t> driver_words() const;
  // The shader's hash; empty without one.
  [[nodiscard]] std::string hash() const;
  // Of the shader, the kind, the entry point and the constants.
  [[nodiscard]] Digest content() const;
  // The same, and of what the next stage reads if that is known.
  [[nodiscard]] Digest linked_content() const;
  // Names the stage in reports and files, so that one name never stands for two rewrites.
  [[nodiscard]] Digest variant() const { return ruling.drops_outputs ? linked_content() : content(); }

  std::uint32_t index = 0;     // of its create info in the call
  std::uint32_t position = 0;  // in that create info's stages
  VkShaderStageFlagBits kind{};
  std::string entry_point;
  std::string name;                 // the application's debug name
  std::shared_ptr<Shader> shader;   // null if it came without SPIR-V; its words may be borrowed for the call
  std::vector<Constant> constants;  // sorted by id
  ColourWrites colour_writes;
  // The stages after and before it, by their places among the call's stages, if they can only ever be used together.
  std::optional<std::size_t> reader;
  std::optional<std::size_t> writer;
  bool has_rewritten_reader = false;
  std::optional<Varyings> read_outputs;  // by the next stage, once that is known

  std::uint32_t disabled = 0;  // bit() of each Transformation to switch off
  bool probe = false;          // the call only asks whether the driver has the pipeline cached, and must be quick
  bool decided = false;
  bool cached = false;
  bool retried = false;   // the driver failed a call that held its rewritten code
  bool rejected = false;  // and made nothing for this stage's create info
  Ruling ruling;
  struct {
    Duration cache{}, analyse{}, specialize{}, validate{};
  } times;
};

// Those of one create info, among stages in order of Stage::index.
std::span<const Stage> stages_at(std::span<const Stage> stages, std::uint32_t index);
// Names a pipeline by its stages' content, alike in every run.
std::string pipeline_hash(std::span<const Stage> stages);

// Such as: fragment shader 5f0c2a7be1d94c30 "water" (entry point "main").
std::string identify(const Stage& stage);
// The same with the constants, written as `whittle opt --spec` takes them. Analyses the shader to learn their types.
std::string describe(const Stage& stage);

}  // namespace whittle
