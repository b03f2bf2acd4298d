// One random program, executed with and without the optimizer.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "generator.h"

namespace whittle::test {

// Who is at work, and so to blame for a crash or a hang.
enum class Step : std::uint8_t { kGlslang, kSpirvOpt, kWhittle, kValidator, kDriverOnInput, kDriverOnOutput };

// What became of one of a program's two forms.
enum class Outcome : std::uint8_t { kSame, kNoValidInput, kRefused, kInvalidOutput, kDifferent };

struct Trial {
  std::uint64_t seed = 0;
  std::uint32_t size = 0;
  // glslang 12 often crashes while it writes NonSemantic debug information, and is then asked again for less.
  bool glslang_crashed = false;
  // If set, each file of a reproducer is written there as soon as it exists.
  std::optional<std::filesystem::path> folder;
  std::function<void(Step)> begin_step;
};

struct TrialResult {
  Outcome plain = Outcome::kNoValidInput;
  Outcome after_spirv_opt = Outcome::kNoValidInput;
  std::string message;  // about each failure
};

// The seed also chooses the SPIR-V version, the debug information and the optimizer's options.
TrialResult run_trial(const gpu::Device& device, const Trial& trial);

}  // namespace whittle::test
