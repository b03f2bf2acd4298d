#include "layer/stages/silence.h"

#include <fmt/format.h>

namespace whittle {

void note_silence(const SilentFragment& silent, Ruling& ruling) {
  constexpr std::uint32_t kLocationBits = 32;
  if (silent.has_other_effects) return;
  ruling.silence = describe(silent);
  for (const UnwrittenOutput& output : silent.outputs) {
    if (!output.partly_written) continue;
    for (std::uint32_t at = output.location; at < kLocationBits && at - output.location < output.location_count; ++at) {
      ruling.partly_written_locations |= 1U << at;
    }
  }
}

void warn_of_silence(Log& log, const Stage& stage) {
  const ColourWrites& writes = stage.colour_writes;
  // A partial write may be all that an attachment with fewer components, or a narrower write mask, takes.
  const bool may_suffice = (stage.ruling.partly_written_locations & writes.any & ~writes.all_four_components) != 0;
  if (stage.ruling.silence.empty() || writes.any == 0 || may_suffice) return;
  if (!log.wants(LogLevel::kWarning) || !log.first_time("silent-fragment-shader", stage.shader->digest())) return;
  log.write(LogLevel::kWarning, "silent-fragment-shader", fmt::format("{}: {}", describe(stage), stage.ruling.silence));
}

}  // namespace whittle
