// The vocabulary of SPIR-V's binary form.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>

#include "base/index.h"
#include "newer_names.h"
#include "whittle/instructions.h"
#include "whittle/optimizer.h"

namespace whittle::optimizer {

using Word = std::uint32_t;
using Words = std::span<const Word>;
using Id = Index<struct IdTag, Zero::kIsNone>;
using Offset = Index<struct OffsetTag, Zero::kIsNone>;  // of an instruction, in its module's words

// Positions in a module's header.
inline constexpr std::size_t kVersionWord = 1;
inline constexpr std::size_t kGeneratorWord = 2;
inline constexpr std::size_t kBoundWord = 3;
inline constexpr Offset kFirstInstruction(kSpirvHeaderWords);

inline constexpr Word kMaxIdBound = 0x3FFFFF;
inline constexpr Word kMaxNesting = 1023;
inline constexpr Word kMaxInstructionWords = 0xFFFF;
inline constexpr Word kVersion14 = 0x10400;

// Why a module is left alone. Thrown anywhere inside the library, and caught at its interface.
struct Refusal {
  Cause cause = Cause::kNone;
  std::string reason;
};

// Thrown where the same module may still succeed with fewer transformations.
struct Overreach {
  const char* reason;
};

[[noreturn]] void refuse(Cause cause, std::string reason);
[[noreturn]] void refuse(Cause cause, const char* reason);
// These are for Cause::kMalformed.
[[noreturn]] void refuse(std::string reason);
[[noreturn]] void refuse(const char* reason);
[[noreturn]] void refuse_id(Id id, const char* fault);

constexpr Word opcode_of(Word first) { return first & spv::OpCodeMask; }
constexpr Word length_of(Word first) { return first >> spv::WordCountShift; }
constexpr Word first_word(Word opcode, std::size_t length) {
  return static_cast<Word>(length) << spv::WordCountShift | opcode;
}

constexpr bool is_spec_scalar(Word opcode) {
  return opcode == spv::OpSpecConstantTrue || opcode == spv::OpSpecConstantFalse || opcode == spv::OpSpecConstant;
}

// Says which operands of an instruction are ids, and which are literals.
class IdMask {
 public:
  IdMask() = default;
  // Bit i is set if operand i is an id. Bit 31 also stands for all later operands.
  constexpr explicit IdMask(std::uint32_t bits) : bits_(bits) {}

  [[nodiscard]] constexpr bool is_id(std::size_t operand) const {
    return (bits_ >> std::min<std::size_t>(operand, 31) & 1U) != 0;
  }
  // For the operands after the first.
  [[nodiscard]] constexpr IdMask rest() const {
    return IdMask(static_cast<std::uint32_t>(static_cast<std::int32_t>(bits_) >> 1));
  }
  [[nodiscard]] constexpr IdMask with_literal_at(unsigned operand) const { return IdMask(bits_ & ~(1U << operand)); }
  [[nodiscard]] constexpr std::uint32_t bits() const { return bits_; }

 private:
  std::uint32_t bits_;
};

constexpr IdMask ids_then_literals(unsigned ids) { return IdMask((1U << ids) - 1); }
constexpr IdMask literals_then_ids(unsigned literals) { return IdMask(~0U << literals); }
inline constexpr IdMask kAllIds = literals_then_ids(0);
inline constexpr IdMask kNoIds = ids_then_literals(0);
// An OpExtInst names its set, gives the instruction's number, and in most sets has only ids after that.
inline constexpr IdMask kExtInstIds = kAllIds.with_literal_at(1);
inline constexpr std::size_t kExtInstOwnOperands = 2;

constexpr std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

constexpr std::int64_t sign_extend(std::uint64_t bits, unsigned width) {
  return static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width);
}

// A literal of one or two words.
constexpr std::uint64_t number_of(Words words) {
  return words.size() > 1 ? words[0] | std::uint64_t{words[1]} << 32U : words[0];
}

// The number of words in the string that starts `words`, terminator included.
std::size_t string_length(Words words);
std::string string_of(Words words);

}  // namespace whittle::optimizer
