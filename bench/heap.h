#pragma once

#include <cstddef>
#include <functional>

namespace whittle::bench {

// The most that a job holds from operator new at any moment. It runs on a new thread, which has no scratch memory yet.
std::size_t peak_heap_bytes(const std::function<void()>& job);

}  // namespace whittle::bench
