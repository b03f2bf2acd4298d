#include <spirv/unified1/GLSL.std.450.h>

#include <bit>

#include "specialize/arithmetic.h"

namespace whittle::optimizer {
namespace {

using Bits = std::uint64_t;
using Outcome = std::optional<Bits>;

Outcome when(bool defined, Bits result) { return defined ? Outcome(result) : std::nullopt; }

Bits highest_bit(Bits bits) { return static_cast<Bits>(std::bit_width(bits)) - 1; }

Outcome evaluate_bit_field(const ScalarOperation& operation) {
  const auto [base, second, third, fourth] = operation.operands;
  const bool inserts = operation.op == spv::OpBitFieldInsert;
  const Bits offset = inserts ? third : second;
  const Bits count = inserts ? fourth : third;
  const unsigned width = operation.operand_bits;
  if (offset > width || count > width || offset + count > width) return std::nullopt;
  if (count == 0) return inserts ? base : 0;
  const Bits field = low_bits(static_cast<unsigned>(count));
  if (inserts) return (base & ~(field << offset)) | (second & field) << offset;
  const Bits extracted = base >> offset & field;
  return operation.op == spv::OpBitFieldUExtract
             ? extracted
             : static_cast<Bits>(sign_extend(extracted, static_cast<unsigned>(count)));
}

Bits reverse(Bits bits, unsigned width) {
  Bits reversed = 0;
  for (unsigned i = 0; i < width; ++i) reversed |= (bits >> i & 1U) << (width - 1 - i);
  return reversed;
}

}  // namespace

std::optional<std::uint64_t> evaluate_integer(const ScalarOperation& operation) {
  const unsigned width = operation.operand_bits;
  const Bits a = operation.operands[0];
  const Bits b = operation.operands[1];
  const Bits c = operation.operands[2];
  const std::int64_t signed_a = sign_extend(a, width);
  const std::int64_t signed_b = sign_extend(b, width);
  const std::int64_t signed_c = sign_extend(c, width);
  switch (operation.op) {
    case spv::OpUConvert:
      return a;
    case spv::OpSConvert:
      return signed_a;
    case spv::OpSNegate:
      return -a;
    case spv::OpIAdd:
      return a + b;
    case spv::OpISub:
      return a - b;
    case spv::OpIMul:
      return a * b;
    case spv::OpUDiv:
      return b != 0 ? Outcome(a / b) : std::nullopt;
    case spv::OpUMod:
      return b != 0 ? Outcome(a % b) : std::nullopt;
    case spv::OpSDiv:
      if (signed_b == 0 || (signed_b == -1 && a == Bits{1} << (width - 1))) return std::nullopt;
      return signed_a / signed_b;
    case spv::OpSRem:
    case spv::OpSMod:
      // Vulkan leaves negative operands undefined, unless maintenance8 is enabled.
      return signed_a >= 0 && signed_b > 0 ? Outcome(signed_a % signed_b) : std::nullopt;
    case spv::OpShiftLeftLogical:
      return b < width ? Outcome(a << b) : std::nullopt;
    case spv::OpShiftRightLogical:
      return b < width ? Outcome(a >> b) : std::nullopt;
    case spv::OpShiftRightArithmetic:
      return b < width ? Outcome(signed_a >> b) : std::nullopt;
    case spv::OpBitwiseOr:
    case spv::OpLogicalOr:
      return a | b;
    case spv::OpBitwiseAnd:
    case spv::OpLogicalAnd:
      return a & b;
    case spv::OpBitwiseXor:
      return a ^ b;
    case spv::OpNot:
    case spv::OpLogicalNot:
      return ~a;
    case spv::OpBitFieldInsert:
    case spv::OpBitFieldSExtract:
    case spv::OpBitFieldUExtract:
      return evaluate_bit_field(operation);
    case spv::OpBitReverse:
      return reverse(a, width);
    case spv::OpBitCount:
      return std::popcount(a);
    case spv::OpIEqual:
    case spv::OpLogicalEqual:
      return a == b;
    case spv::OpINotEqual:
    case spv::OpLogicalNotEqual:
      return a != b;
    case spv::OpUGreaterThan:
      return a > b;
    case spv::OpUGreaterThanEqual:
      return a >= b;
    case spv::OpULessThan:
      return a < b;
    case spv::OpULessThanEqual:
      return a <= b;
    case spv::OpSGreaterThan:
      return signed_a > signed_b;
    case spv::OpSGreaterThanEqual:
      return signed_a >= signed_b;
    case spv::OpSLessThan:
      return signed_a < signed_b;
    case spv::OpSLessThanEqual:
      return signed_a <= signed_b;
    case kGlsl + GLSLstd450SAbs:
      return signed_a < 0 ? -a : a;
    case kGlsl + GLSLstd450SSign:
      return std::clamp<std::int64_t>(signed_a, -1, 1);
    case kGlsl + GLSLstd450UMin:
      return std::min(a, b);
    case kGlsl + GLSLstd450UMax:
      return std::max(a, b);
    case kGlsl + GLSLstd450SMin:
      return std::min(signed_a, signed_b);
    case kGlsl + GLSLstd450SMax:
      return std::max(signed_a, signed_b);
    case kGlsl + GLSLstd450UClamp:
      return when(b <= c, std::min(std::max(a, b), c));
    case kGlsl + GLSLstd450SClamp:
      return when(signed_b <= signed_c, static_cast<Bits>(std::min(std::max(signed_a, signed_b), signed_c)));
    case kGlsl + GLSLstd450FindILsb:
      return a == 0 ? ~Bits{0} : static_cast<Bits>(std::countr_zero(a));
    case kGlsl + GLSLstd450FindUMsb:
      return highest_bit(a);
    case kGlsl + GLSLstd450FindSMsb:
      return highest_bit(static_cast<Bits>(signed_a < 0 ? ~signed_a : signed_a));
    default:
      return std::nullopt;
  }
}

}  // namespace whittle::optimizer
