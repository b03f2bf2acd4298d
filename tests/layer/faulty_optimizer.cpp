// The optimizer as the faulty test layer has it. WHITTLE_TEST_FAULT says how it fails.
#include <new>

#include "common/os.h"
#include "stages/stage.h"

namespace whittle {

Result run_optimizer(const Module& module, const Options& options) {
  const std::string fault = os::environment("WHITTLE_TEST_FAULT");
  if (fault == "out-of-memory") throw std::bad_alloc();
  Result result = module.specialize(options);
  // The last function loses its OpFunctionEnd.
  if (fault == "invalid" && !result.words.empty()) result.words.pop_back();
  return result;
}

}  // namespace whittle
