// Memory, threads and long runs.
#include <malloc.h>

#include <atomic>
#include <latch>
#include <thread>

#include "layer/fixture.h"

#ifdef WHITTLE_SANITIZED
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace whittle::test {
namespace {

std::ptrdiff_t allocated_bytes() {
#ifdef WHITTLE_SANITIZED
  return static_cast<std::ptrdiff_t>(__sanitizer_get_current_allocated_bytes());
#else
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::ptrdiff_t>(heap.uordblks + heap.hblkhd);
#endif
}

// Threads of their own, so that their scratch memory is gone when this returns.
template <class Work>
void on_threads(std::uint32_t count, const Work& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) threads.emplace_back(work, i);
}

class Soak : public LayerTest {
 protected:
  Soak() {
    driver().records = false;
    set("report", std::nullopt);
  }

  // What the C library keeps for reuse counts as allocated.
  static constexpr std::ptrdiff_t kSlack = 64 << 10;
};

TEST_F(Soak, AHundredThousandModulesAndPipelinesFromEightThreads) {
  constexpr std::uint32_t kThreads = 8;
  const std::array codes = {branching_shader(1), branching_shader(2), branching_shader(3)};
  VkShaderModule shared = module(codes[0]);
  std::atomic<std::uint32_t> fresh = 1000;
  std::atomic<std::uint32_t> compiled = 0;
  driver().judge_module = [&](const Words&) { return ++compiled, VK_SUCCESS; };
  const auto run = [&](std::uint32_t rounds) {
    on_threads(kThreads, [&](std::uint32_t thread) {
      for (std::uint32_t i = 0; i < rounds / kThreads; ++i) {
        const auto own = gpu::create_module(device(), codes.at((i + thread) % codes.size()));
        // Most stages come from the cache; one in ten is new.
        gpu::create_compute_pipeline(device(), {}, i % 7 ? own.get() : shared, {{0, i % 10 ? i % 64 : fresh++}});
      }
    });
  };
  run(50'000);
  const std::ptrdiff_t halfway = allocated_bytes();
  run(50'000);
  EXPECT_LT(allocated_bytes() - halfway, kSlack);
  EXPECT_EQ(compiled, 200'000) << "every pipeline had a rewritten module";
  EXPECT_EQ(log(), "");
}

TEST_F(Soak, AModuleCostsAtMostFourTimesItsSizeAndNothingAfter) {
  const Words code = branching_shader(500);
  const auto size = static_cast<std::ptrdiff_t>(code.size() * 4);
  const auto use = [&](VkShaderModule handle, std::uint32_t value) {
    on_threads(1, [&](auto) { gpu::create_compute_pipeline(device(), {}, handle, {{0, value}}); });
  };
  use(module(branching_shader()), 0);

  const std::ptrdiff_t before = allocated_bytes();
  auto large = gpu::create_module(device(), code);
  EXPECT_LT(allocated_bytes() - before, size + kSlack) << "an unused module is only copied";
  for (std::uint32_t value = 0; value < 20; ++value) use(large.get(), value);
  EXPECT_GT(allocated_bytes() - before, size + kSlack) << "a used one is analysed once, and that is kept";
  EXPECT_LE(allocated_bytes() - before, 4 * size);
  large.reset();
  EXPECT_LT(allocated_bytes() - before, kSlack);
}

TEST_F(Soak, TheLayerIsLoadedAndUnloadedRepeatedly) {
  const Words code = branching_shader();
  const auto open_files = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); };
  const auto launches = [&](std::uint32_t first, std::uint32_t end) {
    for (std::uint32_t value = first; value < end; ++value) {
      const gpu::Device own(options);
      gpu::create_compute_pipeline(own, {}, gpu::create_module(own, code).get(), {{0, value}});
    }
  };
  set("report", home / "report.jsonl");
  launches(0, 20);
  const std::ptrdiff_t files = open_files();
  const std::ptrdiff_t before = allocated_bytes();
  launches(20, 320);
  EXPECT_LT(allocated_bytes() - before, kSlack);
  EXPECT_EQ(open_files(), files);
  EXPECT_THAT(outcomes(), AllOf(SizeIs(320), Each("optimized")));
}

TEST_F(Soak, NoLockIsHeldWhileTheDriverCompiles) {
  constexpr std::uint32_t kThreads = 4;
  VkShaderModule shared = module(branching_shader());
  // No call leaves the driver until all are inside it, so a lock would hang this test.
  std::latch all_inside(kThreads);
  driver().judge = [&](const SeenInfo&) { return all_inside.arrive_and_wait(), VK_SUCCESS; };
  on_threads(kThreads, [&](auto) { gpu::create_compute_pipeline(device(), {}, shared); });
  EXPECT_TRUE(all_inside.try_wait());
}

TEST_F(Soak, ASmallStackIsEnough) {
  set("report", home / "report.jsonl");
  VkShaderModule large = module(branching_shader(100));
  std::function<void()> work = [&] { gpu::create_compute_pipeline(device(), {}, large, {{0, 3}}); };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{256} << 10U);
  pthread_t thread{};
  const auto start = [](void* function) -> void* { return (*static_cast<decltype(work)*>(function))(), nullptr; };
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_THAT(outcomes(), ElementsAre("optimized"));
}

}  // namespace
}  // namespace whittle::test
