#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace whittle::test {

// The same choices for a seed with every standard library, which the standard's distributions do not promise.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(engine_() % limit); }
  bool percent(std::uint32_t chance) { return below(100) < chance; }

  template <typename Range>
  const auto& pick(const Range& range) {
    return range[below(std::size(range))];
  }

  // Mostly small, so that comparisons and switches go both ways; otherwise an edge value, or anything.
  std::uint32_t word() {
    static constexpr std::uint32_t kEdges[] = {0xffffffff, 0xfffffffe, 0x80000000, 0x7fffffff, 31, 32, 255, 65536};
    if (percent(70)) return below(percent(25) ? 2 : 6);
    return percent(50) ? pick(kEdges) : static_cast<std::uint32_t>(engine_());
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace whittle::test
