// Walks the instructions of SPIR-V words that nobody has checked. Nothing here reads outside the words that it is
// given.
//
//   for (const whittle::RawInstruction instruction : whittle::instructions_of(module)) {
//     if (instruction.opcode() == spv::OpEntryPoint) functions.push_back(instruction.word(2));
//   }
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

namespace whittle {

inline constexpr std::size_t kSpirvHeaderWords = 5;

// One instruction. It has at least one word, but may have fewer than its opcode needs.
class RawInstruction {
 public:
  constexpr explicit RawInstruction(std::span<const std::uint32_t> words) : words_(words) {}

  [[nodiscard]] constexpr std::uint32_t opcode() const { return words_[0] & 0xffffU; }
  [[nodiscard]] constexpr std::size_t size() const { return words_.size(); }
  [[nodiscard]] constexpr std::span<const std::uint32_t> words() const { return words_; }
  // Word 0 holds the opcode. Past the end this gives 0, which is never an id.
  [[nodiscard]] constexpr std::uint32_t word(std::size_t index) const { return index < size() ? words_[index] : 0; }
  [[nodiscard]] constexpr std::span<const std::uint32_t> words_from(std::size_t index) const {
    return words_.subspan(std::min(index, size()));
  }
  // The index of its first word in the words that it was found in.
  [[nodiscard]] constexpr std::size_t offset_in(std::span<const std::uint32_t> module) const {
    return static_cast<std::size_t>(words_.data() - module.data());
  }

 private:
  std::span<const std::uint32_t> words_;
};

// Instructions that follow each other. The range ends before one whose length is zero or runs past the last word.
class InstructionRange {
 public:
  class Iterator {
   public:
    using value_type = RawInstruction;
    using difference_type = std::ptrdiff_t;

    constexpr Iterator() = default;
    constexpr explicit Iterator(std::span<const std::uint32_t> words)
        : at_(words.data()), end_(words.data() + words.size()) {}

    constexpr RawInstruction operator*() const { return RawInstruction({at_, length()}); }
    constexpr Iterator& operator++() {
      at_ += length();
      return *this;
    }
    constexpr Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    constexpr bool operator==(const Iterator&) const = default;
    constexpr bool operator==(std::default_sentinel_t) const {
      return at_ == end_ || length() - 1 >= static_cast<std::size_t>(end_ - at_);
    }
    // The words from this instruction on. At the range's end, it is empty unless a bad length ended the range.
    [[nodiscard]] constexpr std::span<const std::uint32_t> rest() const { return {at_, end_}; }

   private:
    [[nodiscard]] constexpr std::size_t length() const { return *at_ >> 16U; }

    const std::uint32_t* at_ = nullptr;
    const std::uint32_t* end_ = nullptr;
  };

  constexpr explicit InstructionRange(std::span<const std::uint32_t> words) : words_(words) {}

  [[nodiscard]] constexpr Iterator begin() const { return Iterator(words_); }
  [[nodiscard]] static constexpr std::default_sentinel_t end() { return {}; }

 private:
  std::span<const std::uint32_t> words_;
};

// The instructions after a module's header. The words must be in the host's byte order.
constexpr InstructionRange instructions_of(std::span<const std::uint32_t> module) {
  return InstructionRange(module.subspan(std::min(kSpirvHeaderWords, module.size())));
}

}  // namespace whittle
