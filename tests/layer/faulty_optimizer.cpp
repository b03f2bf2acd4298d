// The optimizer as the faulty test layer has it. WHITTLE_TEST_FAULT says how it fails.
#include <cstdlib>
#include <new>
#include <utility>

#include "core/system/os.h"
#include "layer/stages/specialize.h"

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

#ifndef WHITTLE_SANITIZED
// The layer's C++ runtime is private, so this replaces only its own allocations, those of SPIRV-Tools included. The Nth
// after WHITTLE_TEST_FAILING_ALLOCATION is set to N fails, and unsets it. For one thread only.
void* operator new(std::size_t size) {
  constexpr const char* kVariable = "WHITTLE_TEST_FAILING_ALLOCATION";
  static long target = 0;
  static long count = 0;
  if (const char* text = std::getenv(kVariable)) {
    const long before = std::exchange(target, std::atol(text));
    if (before != target) count = 0;
    if (++count == target) {
      unsetenv(kVariable);
      throw std::bad_alloc();
    }
  }
  void* memory = std::malloc(size + 1);
  if (!memory) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
#endif
