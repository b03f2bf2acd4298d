// Containers that are indexed by one type of Index. Buffer and SparseTable cost nothing for what they do not hold.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/index.h"

namespace whittle::optimizer {

template <class Key, class T>
class Table : public std::vector<T> {
 public:
  using std::vector<T>::vector;

  T& operator[](Key key) { return std::vector<T>::operator[](key.number()); }
  const T& operator[](Key key) const { return std::vector<T>::operator[](key.number()); }
  [[nodiscard]] bool has(Key key) const { return key.number() < this->size(); }
  [[nodiscard]] Key end_key() const { return Key(this->size()); }
  [[nodiscard]] std::span<const T> between(Key first, Key end) const {
    return std::span(*this).subspan(first.number(), end - first);
  }

  template <class... Arguments>
  Key add(Arguments&&... arguments) {
    const Key key = end_key();
    this->emplace_back(std::forward<Arguments>(arguments)...);
    return key;
  }
};

template <class T>
std::span<const T> slice_of(const std::vector<T>& list, Slice slice) {
  return std::span(list).subspan(slice.first, slice.count);
}

// A vector of plain data that can grow by several uninitialized elements at once.
template <class T, class Key = std::size_t>
class Buffer {
  static_assert(std::is_trivial_v<T>);

 public:
  explicit Buffer(std::uint32_t capacity) : data_(std::make_unique_for_overwrite<T[]>(capacity)), capacity_(capacity) {}

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] Key end_key() const { return Key(size_); }
  T& operator[](Key key) {
    assert(position_of(key) < size_);
    return data_[position_of(key)];
  }
  const T& operator[](Key key) const {
    assert(position_of(key) < size_);
    return data_[position_of(key)];
  }
  T& back() { return (*this)[end_key() - 1]; }
  [[nodiscard]] std::span<const T> slice(Key first, std::size_t count) const {
    assert(position_of(first) + count <= size_);
    return {data_.get() + position_of(first), count};
  }
  [[nodiscard]] std::span<const T> from(Key first) const { return slice(first, size_ - position_of(first)); }
  [[nodiscard]] std::span<const T> all() const { return {data_.get(), size_}; }

  T* extend(std::size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      grow(count);
    T* added = data_.get() + size_;
    size_ += static_cast<std::uint32_t>(count);
    return added;
  }
  void push(T element) { *extend(1) = element; }
  T pop() { return data_[--size_]; }
  void truncate(Key end) {
    assert(position_of(end) <= size_);
    size_ = static_cast<std::uint32_t>(position_of(end));
  }
  void clear() { size_ = 0; }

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

// A table of numbers or indices, all zero at first, whose pages exist only once written. It keeps the cost of a
// specialization in step with the code that it reaches, with no scratch memory kept between calls.
template <class Key, class T>
class SparseTable {
 public:
  explicit SparseTable(std::size_t size) : pages_(size / kPageSize + 1, &zeros_) {}
  SparseTable(const SparseTable&) = delete;
  SparseTable& operator=(const SparseTable&) = delete;

  T operator[](Key key) const { return (*pages_[key.number() / kPageSize])[key.number() % kPageSize]; }

  T& at(Key key) {
    Page*& page = pages_[key.number() / kPageSize];
    if (page == &zeros_) [[unlikely]]
      page = add_page();
    return (*page)[key.number() % kPageSize];
  }

 private:
  static constexpr std::uint32_t kPageSize = 128;
  static constexpr std::size_t kPagesAtOnce = 8;
  using Page = std::array<T, kPageSize>;

  [[gnu::noinline]] Page* add_page() {
    if (used_ % kPagesAtOnce == 0) storage_.push_back(std::make_unique<Page[]>(kPagesAtOnce));
    return &storage_.back()[used_++ % kPagesAtOnce];
  }

  Page zeros_{};
  std::vector<Page*> pages_;
  std::vector<std::unique_ptr<Page[]>> storage_;
  std::size_t used_ = 0;
};

}  // namespace whittle::optimizer
