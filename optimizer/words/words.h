// The vocabulary of SPIR-V's binary form.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>

#include "newer_names.h"
#include "whittle/instructions.h"
#include "whittle/optimizer.h"

namespace whittle {

using Word = std::uint32_t;
using Id = std::uint32_t;
using Words = std::span<const Word>;

inline constexpr Word kHeaderWords = kSpirvHeaderWords;
inline constexpr Word kMaxIdBound = 0x3FFFFF;
inline constexpr Word kMaxNesting = 1023;
inline constexpr Word kMaxInstructionWords = 0xFFFF;
inline constexpr Word kVersion14 = 0x10400;

// Why a module is left alone. Thrown anywhere inside the library, and caught at its interface.
struct Refusal {
  Cause cause = Cause::kNone;
  std::string reason;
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

// Bit i is set if operand i is an id. Bit 31 also stands for all later operands.
using IdMask = std::uint32_t;
inline constexpr IdMask kAllIds = ~IdMask{0};
constexpr bool is_id(IdMask mask, std::size_t operand) {
  return ((mask >> std::min<std::size_t>(operand, 31)) & 1U) != 0;
}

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

}  // namespace whittle
