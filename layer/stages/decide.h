#pragma once

#include <span>

#include "core/settings/settings.h"
#include "core/shaders/stage.h"
#include "layer/diagnostics/log.h"
#include "layer/stages/disk_cache.h"
#include "layer/stages/validator.h"

namespace whittle {

// What a device lends to the decision.
struct Workshop {
  const Settings& settings;
  Log& log;
  DiskCache& cache;
  Validator& validator;
  Compiler compiler;
};

// Decides the stages that take no more than the settings, a scan or the cache. decide_stages() may follow it.
void decide_without_optimizer(const Workshop& workshop, std::span<Stage> stages);

// The one function that decides the fate of every stage that is still undecided. No stage comes out rewritten unless
// its words have passed the validator under the device's rules.
void decide_stages(const Workshop& workshop, std::span<Stage> stages);

}  // namespace whittle
