#include "words/grammar.h"

#include <iterator>

namespace whittle::optimizer::grammar {
namespace {

enum Category : std::uint8_t { kId, kLiteral, kString, kRest, kOpcode, kValueEnum, kBitEnum, kUnknown };
enum Quantifier : std::uint8_t { kOne, kOptional, kMany };

struct Operand {
  Category category;
  Quantifier quantifier;
  std::uint8_t enumeration;
};

struct Enumerant {
  Word value;
  std::uint16_t first_parameter;
  std::uint16_t parameter_count;
};

struct Enum {
  const char* name;
  std::uint16_t first;
  std::uint16_t count;
};

}  // namespace

#include "grammar_tables.inc"

namespace {

class Decoder {
 public:
  Decoder(Word opcode, Words words) : opcode_(opcode), words_(words) {}

  IdMask decode() {
    const Opcode& layout = find(opcode_);
    read_all(layout.first_operand, layout.operand_kinds);
    if (at_ != words_.size()) fail("has too many operands", Cause::kNotUnderstood);
    return IdMask(mask_);
  }

 private:
  [[noreturn]] void fail(const std::string& what, Cause cause = Cause::kMalformed) const {
    refuse(cause, name(opcode_) + " " + what);
  }

  Word take(bool id) {
    if (at_ == words_.size()) fail("has too few operands");
    if (at_ < 32) {
      mask_ |= static_cast<std::uint32_t>(id) << at_;
    } else if (IdMask(mask_).is_id(at_) != id) {
      fail("mixes ids and literals beyond its 32nd operand", Cause::kOverLimit);
    }
    return words_[at_++];
  }

  void take_literals(std::size_t count) {
    while (count-- > 0) take(false);
  }

  void read_all(std::size_t first, std::size_t count) {
    for (const Operand& operand : std::span(kOperands).subspan(first, count)) {
      if (operand.quantifier == kOne || at_ < words_.size()) read(operand);
      while (operand.quantifier == kMany && at_ < words_.size()) read(operand);
    }
  }

  void read_parameters(const Enum& enumeration, Word value) {
    const auto enumerants = std::span(kEnumerants).subspan(enumeration.first, enumeration.count);
    const auto found = std::ranges::lower_bound(enumerants, value, {}, &Enumerant::value);
    if (found == enumerants.end() || found->value != value) {
      fail(std::string("has the unknown ") + enumeration.name + " " + std::to_string(value), Cause::kNotUnderstood);
    }
    read_all(found->first_parameter, found->parameter_count);
  }

  void read(const Operand& operand) {
    switch (operand.category) {
      case kId:
      case kLiteral:
        take(operand.category == kId);
        break;
      case kString:
        take_literals(string_length(words_.subspan(at_)));
        break;
      case kRest:
        take_literals(std::max<std::size_t>(1, words_.size() - at_));
        break;
      case kOpcode: {
        const Word inner = take(false);
        if (find(inner).head != 3 || inner == spv::OpSpecConstantOp)
          fail("names an unknown operation", Cause::kNotUnderstood);
        read_all(find(inner).first_operand, find(inner).operand_kinds);
        break;
      }
      case kValueEnum:
        read_parameters(kEnums[operand.enumeration], take(false));
        break;
      case kBitEnum:
        for (Word bits = take(false); bits != 0; bits &= bits - 1)
          read_parameters(kEnums[operand.enumeration], bits & -bits);
        break;
      case kUnknown:
        fail("has an operand of an unknown kind", Cause::kNotUnderstood);
    }
  }

  Word opcode_;
  Words words_;
  std::size_t at_ = 0;
  std::uint32_t mask_ = 0;
};

}  // namespace

std::string name(Word opcode) {
  return find(opcode).head != 0 ? kOpcodeNames[kOpcodeRows[opcode]] : "opcode " + std::to_string(opcode);
}

IdMask decode_operands(Word opcode, Words operands) { return Decoder(opcode, operands).decode(); }

IdMask opencl_debug_id_mask(Word instruction) {
  if (instruction >= std::size(kDebugIdMasks))
    refuse(Cause::kNotUnderstood, "unknown OpenCL.DebugInfo.100 instruction " + std::to_string(instruction));
  return IdMask(kDebugIdMasks[instruction] << kExtInstOwnOperands | ids_then_literals(1).bits());
}

}  // namespace whittle::optimizer::grammar
