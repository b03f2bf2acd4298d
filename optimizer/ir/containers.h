// The two containers of the hot path. Neither costs anything for what it does not hold.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace whittle {

// A vector of plain data that can grow by several uninitialized elements at once.
template <class T>
class Buffer {
  static_assert(std::is_trivial_v<T>);

 public:
  explicit Buffer(std::uint32_t capacity) : data_(std::make_unique_for_overwrite<T[]>(capacity)), capacity_(capacity) {}

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) {
    assert(index < size_);
    return data_[index];
  }
  const T& operator[](std::size_t index) const {
    assert(index < size_);
    return data_[index];
  }
  T& back() { return (*this)[size_ - 1]; }
  [[nodiscard]] std::span<T> slice(std::size_t first, std::size_t count) const {
    assert(first + count <= size_);
    return {data_.get() + first, count};
  }
  [[nodiscard]] std::span<T> from(std::size_t first) const { return slice(first, size_ - first); }

  T* extend(std::size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      grow(count);
    T* added = data_.get() + size_;
    size_ += static_cast<std::uint32_t>(count);
    return added;
  }
  void push(T element) { *extend(1) = element; }
  T pop() { return data_[--size_]; }
  void truncate(std::size_t size) {
    assert(size <= size_);
    size_ = static_cast<std::uint32_t>(size);
  }

 private:
  [[gnu::noinline]] void grow(std::size_t count) {
    capacity_ = static_cast<std::uint32_t>(std::max<std::size_t>(size_ + count, std::size_t{capacity_} * 2));
    auto larger = std::make_unique_for_overwrite<T[]>(capacity_);
    std::copy_n(data_.get(), size_, larger.get());
    data_ = std::move(larger);
  }

  std::unique_ptr<T[]> data_;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_;
};

// A table of numbers, all zero at first, whose pages exist only once written. It keeps the cost of a specialization
// in step with the code that it reaches, with no scratch memory kept between calls.
class SparseTable {
 public:
  explicit SparseTable(std::size_t size) : pages_(size / kPageSize + 1, &zeros_) {}
  SparseTable(const SparseTable&) = delete;
  SparseTable& operator=(const SparseTable&) = delete;

  std::uint32_t operator[](std::uint32_t key) const { return (*pages_[key / kPageSize])[key % kPageSize]; }

  std::uint32_t& at(std::uint32_t key) {
    Page*& page = pages_[key / kPageSize];
    if (page == &zeros_) [[unlikely]]
      page = add_page();
    return (*page)[key % kPageSize];
  }

 private:
  static constexpr std::uint32_t kPageSize = 128;
  static constexpr std::size_t kPagesAtOnce = 8;
  using Page = std::array<std::uint32_t, kPageSize>;

  [[gnu::noinline]] Page* add_page() {
    if (used_ % kPagesAtOnce == 0) storage_.push_back(std::make_unique<Page[]>(kPagesAtOnce));
    return &storage_.back()[used_++ % kPagesAtOnce];
  }

  Page zeros_{};
  std::vector<Page*> pages_;
  std::vector<std::unique_ptr<Page[]>> storage_;
  std::size_t used_ = 0;
};

}  // namespace whittle
