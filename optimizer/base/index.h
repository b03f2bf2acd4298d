// 32-bit indices that cannot be mistaken for each other, or for numbers.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace whittle::optimizer {

// Converts to any index for which zero means "none".
inline constexpr struct None {
} kNone;

enum class Zero : std::uint8_t { kIsFirst, kIsNone };

// Like an int, `Index i;` is uninitialized and `Index i{};` is zero.
template <class Tag, Zero kZero>
class Index {
 public:
  Index() = default;
  constexpr explicit Index(std::size_t number) : number_(static_cast<std::uint32_t>(number)) {}
  constexpr Index(None)
    requires(kZero == Zero::kIsNone)
      : number_(0) {}

  [[nodiscard]] constexpr std::uint32_t number() const { return number_; }
  constexpr explicit operator bool() const
    requires(kZero == Zero::kIsNone)
  {
    return number_ != 0;
  }

  friend constexpr bool operator==(Index, Index) = default;
  friend constexpr auto operator<=>(Index, Index) = default;
  friend constexpr Index operator+(Index index, std::size_t count) { return Index(index.number_ + count); }
  friend constexpr Index operator-(Index index, std::size_t count) { return Index(index.number_ - count); }
  friend constexpr std::uint32_t operator-(Index last, Index first) { return last.number_ - first.number_; }
  constexpr Index& operator+=(std::size_t count) { return *this = *this + count; }
  constexpr Index& operator++() { return *this += 1; }
  constexpr Index operator++(int) { return (*this += 1) - 1; }

 private:
  std::uint32_t number_;
};

constexpr std::size_t position_of(std::size_t position) { return position; }
template <class Tag, Zero kZero>
constexpr std::size_t position_of(Index<Tag, kZero> index) {
  return index.number();
}

// Consecutive entries of some list.
struct Slice {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

}  // namespace whittle::optimizer

template <class Tag, whittle::optimizer::Zero kZero>
struct std::hash<whittle::optimizer::Index<Tag, kZero>> {
  std::size_t operator()(whittle::optimizer::Index<Tag, kZero> index) const noexcept { return index.number(); }
};
