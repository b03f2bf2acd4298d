// The warning about a fragment shader that writes none of its outputs.
#pragma once

#include "core/shaders/stage.h"
#include "layer/diagnostics/log.h"

namespace whittle {

// Keeps the optimizer's finding in the ruling, and so in the cache.
void note_silence(const SilentFragment& silent, Ruling& ruling);

// Once for each shader, and only where the pipeline certainly writes a colour attachment.
void warn_of_silence(Log& log, const Stage& stage);

}  // namespace whittle
