#include "layer/stages/specialize.h"

namespace whittle {

Result run_optimizer(const Module& module, const Options& options) { return module.specialize(options); }

}  // namespace whittle
