#include "stages/stage.h"

namespace whittle {

Result run_optimizer(const Module& module, const Options& options) { return module.specialize(options); }

}  // namespace whittle
