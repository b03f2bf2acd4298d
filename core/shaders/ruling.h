// What was decided about a stage, in the form that the cache keeps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/shaders/reason.h"
#include "core/text/names.h"
#include "whittle/optimizer.h"

namespace whittle {

struct Ruling {
  Outcome outcome = Outcome::kSkipped;
  Reason reason;
  // For kOptimized and kReplaced, what the driver gets; for kFallback, what it must not, if that is still known.
  std::vector<std::uint32_t> words;
  bool needs_constants = false;         // `words` still has specialization constants
  bool drops_outputs = false;           // `words` suits only a next stage that reads no more than Stage::read_outputs
  std::optional<Varyings> read_inputs;  // from the stage before, if the optimizer has found that out
  std::optional<Measures> measures;     // only of a ruling that was made in this call

  // The warning for a fragment shader that has no effect but for outputs that it does not write whole, or empty.
  std::string silence;
  std::uint32_t partly_written_locations = 0;  // a bit for each
};

std::vector<std::byte> encode(const Ruling& ruling);
std::optional<Ruling> decode_ruling(std::span<const std::byte> bytes);

}  // namespace whittle
