#include "layer/stages/arena.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace whittle {
namespace {

// Enough for a module of about 200 KB. A page takes memory only once it has been used.
constexpr std::size_t kArenaBytes = std::size_t{2} << 20U;
constexpr std::size_t kArenaCount = WHITTLE_PRIVATE_RUNTIME ? 8 : 0;
constexpr std::size_t kGrain = __STDCPP_DEFAULT_NEW_ALIGNMENT__;
constexpr std::size_t kLargestBlock = 1024;

struct FreeBlock {
  FreeBlock* next;
};

}  // namespace

// All zeros when unused, so that it takes no room in the library's file.
struct Arena {
  // Null if there is no room.
  void* allocate(std::size_t size) {
    const std::size_t grains = (size + kGrain - 1) / kGrain;
    void* block = free_blocks[grains];
    if (block) {
      free_blocks[grains] = free_blocks[grains]->next;
    } else {
      if (used + grains * kGrain > kArenaBytes) return nullptr;
      block = &bytes[used];
      used += grains * kGrain;
    }
    ++live_blocks;
    return block;
  }

  // A block of unknown size, which is given as 0, is not used again before the reset.
  void release(void* block, std::size_t size) {
    if (block < bytes.data() + kept.load(std::memory_order_relaxed)) return;
    const std::size_t grains = (size + kGrain - 1) / kGrain;
    free_blocks[grains] = new (block) FreeBlock{free_blocks[grains]};
    --live_blocks;
  }

  void reset() {
    if (live_blocks != 0) kept = used;
    used = kept;
    live_blocks = 0;
    free_blocks = {};
  }

  std::atomic<bool> taken;
  std::atomic<std::size_t> kept;  // these bytes hold something that outlived its scope, which any thread may free
  std::size_t used;
  std::size_t live_blocks;
  std::array<FreeBlock*, kLargestBlock / kGrain + 1> free_blocks;  // by size in grains
  alignas(kGrain) std::array<std::byte, kArenaBytes> bytes;
};

namespace {

constinit std::array<Arena, kArenaCount> arenas{};
constinit thread_local Arena* current = nullptr;

}  // namespace

ArenaScope::ArenaScope() noexcept {
  if (current) return;
  for (Arena& arena : arenas) {
    if (arena.kept.load(std::memory_order_relaxed) > kArenaBytes / 2) continue;
    if (arena.taken.exchange(true, std::memory_order_acquire)) continue;
    current = arena_ = &arena;
    return;
  }
}

ArenaScope::~ArenaScope() {
  if (!arena_) return;
  current = nullptr;
  arena_->reset();
  arena_->taken.store(false, std::memory_order_release);
}

}  // namespace whittle

#if WHITTLE_PRIVATE_RUNTIME

// The runtime's array and nothrow forms call these. They are weak so that a test build can link ones that fail.
[[gnu::weak]] void* operator new(std::size_t size) {
  using whittle::current;
  if (size - 1 < whittle::kLargestBlock && current) {
    if (void* block = current->allocate(size)) return block;
  }
  if (void* block = std::malloc(size == 0 ? 1 : size)) return block;
  throw std::bad_alloc();
}

[[gnu::weak]] void operator delete(void* block, std::size_t size) noexcept {
  using whittle::arenas;
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(&arenas);
  if (offset >= sizeof arenas) return std::free(block);
  arenas[offset / sizeof(whittle::Arena)].release(block, size);
}

[[gnu::weak]] void operator delete(void* block) noexcept { operator delete(block, std::size_t{0}); }

#endif
