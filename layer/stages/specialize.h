// The way from a stage to the optimizer and back.
#pragma once

#include "core/shaders/stage.h"

namespace whittle {

// An outcome of kOptimized still has to be validated.
Ruling specialize(const Module& module, const Stage& stage, Options options);

// Module::specialize(), in a file of its own so that a test build can link a faulty one.
Result run_optimizer(const Module& module, const Options& options);

}  // namespace whittle
