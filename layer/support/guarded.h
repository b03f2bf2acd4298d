// None of Whittle's exceptions may reach the application.
#pragma once

#include <exception>

#include "core/system/os.h"

namespace whittle {

// Null if the work ran to its end.
template <class Work>
std::exception_ptr failure_of(const Work& work) noexcept {
  const os::CancellationDelay delay;
  try {
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

// Gives whether the work ran to its end. For work that can fail only for lack of memory.
template <class Work>
bool guarded(const Work& work) noexcept {
  return failure_of(work) == nullptr;
}

}  // namespace whittle
