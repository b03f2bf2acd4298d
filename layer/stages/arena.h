// Cheap memory for SPIRV-Tools, which allocates a dozen small blocks for each instruction and has no allocator hook.
//
// The layer links a C++ runtime of its own, so its operator new serves nobody else in the process. A sanitizer build
// shares the program's runtime, and there an ArenaScope does nothing.
#pragma once

namespace whittle {

struct Arena;

// While it lives, this thread's small allocations come from one of a few arenas of fixed size, if one is free and has
// room. No other thread may free them meanwhile. Whatever outlives the scope stays valid, but then all that the scope
// used of the arena is lost for good.
class ArenaScope {
 public:
  ArenaScope() noexcept;
  ArenaScope(const ArenaScope&) = delete;
  ArenaScope& operator=(const ArenaScope&) = delete;
  ~ArenaScope();

 private:
  Arena* arena_ = nullptr;
};

}  // namespace whittle
