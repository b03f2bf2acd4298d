#include "bench/heap.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <new>

namespace {

struct Count {
  bool on;
  std::ptrdiff_t held;
  std::ptrdiff_t peak;
};

thread_local Count count;

}  // namespace

// A sanitizer brings operators of its own, and then nothing is counted.
#ifndef WHITTLE_SANITIZED
void* operator new(std::size_t size) {
  void* block = std::malloc(std::max<std::size_t>(size, 1));
  if (block == nullptr) throw std::bad_alloc();
  if (count.on) count.peak = std::max(count.peak, count.held += static_cast<std::ptrdiff_t>(malloc_usable_size(block)));
  return block;
}

void operator delete(void* block) noexcept {
  if (count.on) count.held -= static_cast<std::ptrdiff_t>(malloc_usable_size(block));
  std::free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }
#endif

std::size_t whittle::bench::peak_heap_bytes(const std::function<void()>& job) {
  const auto counted = [&] {
    count = {.on = true, .held = 0, .peak = 0};
    job();
    return static_cast<std::size_t>(count.peak);
  };
  return std::async(std::launch::async, counted).get();
}
