// Floats are evaluated as exact binary fractions, in integer arithmetic. A result counts only if the type holds it
// without rounding, so neither a driver's rounding mode nor its treatment of denormals can matter. Negative zero is
// never made or used: a driver need not keep its sign.
#include <spirv/unified1/GLSL.std.450.h>

#include <bit>
#include <cstdlib>

#include "analyse/opcodes.h"
#include "specialize/arithmetic.h"

namespace whittle::optimizer {
namespace {

using Bits = std::uint64_t;
using Outcome = std::optional<Bits>;

struct Format {
  explicit Format(unsigned width)
      : sign_bit(width - 1),
        fraction_bits(width == 16   ? 10
                      : width == 32 ? 23
                                    : 52),
        bias(width == 16   ? 15
             : width == 32 ? 127
                           : 1023) {}

  unsigned sign_bit;
  int fraction_bits;
  int bias;
};

// mantissa * 2^exponent, where the mantissa is odd or zero.
struct Exact {
  Exact(std::int64_t multiple, int power) {
    if (multiple == 0) return;
    const int zeros = std::countr_zero(static_cast<Bits>(multiple));
    mantissa = multiple >> zeros;
    exponent = power + zeros;
  }

  [[nodiscard]] int width() const { return static_cast<int>(std::bit_width(static_cast<Bits>(std::abs(mantissa)))); }

  std::int64_t mantissa = 0;
  int exponent = 0;
};

constexpr int kMantissaRoom = 62;

Exact decode(Bits bits, unsigned width) {
  const Format format(width);
  const auto biased = static_cast<int>((bits & low_bits(format.sign_bit)) >> format.fraction_bits);
  if (biased == 0) return {0, 0};
  const auto magnitude =
      static_cast<std::int64_t>((bits & low_bits(format.fraction_bits)) | Bits{1} << format.fraction_bits);
  return {(bits >> format.sign_bit) != 0 ? -magnitude : magnitude, biased - format.bias - format.fraction_bits};
}

Outcome encode(std::optional<Exact> number, unsigned width) {
  if (!number) return std::nullopt;
  if (number->mantissa == 0) return 0;
  const Format format(width);
  const int top = number->width() - 1;
  const int biased = number->exponent + top + format.bias;
  if (top > format.fraction_bits || biased < 1 || biased > 2 * format.bias) return std::nullopt;
  const Bits fraction =
      static_cast<Bits>(std::abs(number->mantissa)) << (format.fraction_bits - top) & low_bits(format.fraction_bits);
  return static_cast<Bits>(number->mantissa < 0) << format.sign_bit |
         static_cast<Bits>(biased) << format.fraction_bits | fraction;
}

std::optional<Exact> add(Exact a, Exact b) {
  if (a.mantissa == 0 || b.mantissa == 0) return a.mantissa == 0 ? b : a;
  if (a.exponent < b.exponent) std::swap(a, b);
  const int shift = a.exponent - b.exponent;
  if (a.width() + shift > kMantissaRoom) return std::nullopt;
  return Exact(a.mantissa * (std::int64_t{1} << shift) + b.mantissa, b.exponent);
}

std::optional<Exact> multiply(Exact a, Exact b) {
  const bool is_negative_zero = (a.mantissa == 0 || b.mantissa == 0) && (a.mantissa < 0 || b.mantissa < 0);
  if (is_negative_zero || a.width() + b.width() > kMantissaRoom) return std::nullopt;
  return Exact(a.mantissa * b.mantissa, a.exponent + b.exponent);
}

Exact negate(Exact a) { return {-a.mantissa, a.exponent}; }

Exact floor(Exact a) { return a.exponent >= 0 ? a : Exact(a.mantissa >> std::min(-a.exponent, 63), 0); }

Exact truncate(Exact a) { return a.mantissa < 0 ? negate(floor(negate(a))) : floor(a); }

// Rounding a negative number up to zero gives negative zero.
Outcome encode_rounded(Exact rounded, Exact original, unsigned width) {
  return rounded.mantissa == 0 && original.mantissa < 0 ? std::nullopt : encode(rounded, width);
}

Outcome to_integer(Exact a, unsigned width, bool is_signed) {
  const Exact whole = truncate(a);
  const int room = std::min(static_cast<int>(width) - static_cast<int>(is_signed), kMantissaRoom);
  if ((!is_signed && a.mantissa < 0) || whole.width() + whole.exponent > room) return std::nullopt;
  return whole.mantissa * (std::int64_t{1} << whole.exponent);
}

// Ordinary floats compare as these do.
std::int64_t rank(Bits bits, unsigned width) {
  const auto magnitude = static_cast<std::int64_t>(bits & low_bits(width - 1));
  return (bits >> (width - 1)) != 0 ? -magnitude : magnitude;
}

Outcome compare(Word op, std::int64_t a, std::int64_t b) {
  // Without NaNs, ordered and unordered comparisons agree.
  switch (op) {
    case spv::OpFOrdEqual:
    case spv::OpFUnordEqual:
      return a == b;
    case spv::OpFOrdNotEqual:
    case spv::OpFUnordNotEqual:
      return a != b;
    case spv::OpFOrdLessThan:
    case spv::OpFUnordLessThan:
      return a < b;
    case spv::OpFOrdGreaterThan:
    case spv::OpFUnordGreaterThan:
      return a > b;
    case spv::OpFOrdLessThanEqual:
    case spv::OpFUnordLessThanEqual:
      return a <= b;
    default:
      return a >= b;
  }
}

Outcome from_integer(const ScalarOperation& operation) {
  const bool is_signed = operation.op == spv::OpConvertSToF;
  const std::int64_t number = is_signed ? sign_extend(operation.operands[0], operation.operand_bits)
                                        : static_cast<std::int64_t>(operation.operands[0]);
  if (!is_signed && number < 0) return std::nullopt;
  return encode(Exact(number, 0), operation.result_bits);
}

}  // namespace

bool is_ordinary_float(std::uint64_t bits, unsigned width) {
  const Format format(width);
  const auto biased = static_cast<int>((bits & low_bits(format.sign_bit)) >> format.fraction_bits);
  return bits == 0 || (biased >= 1 && biased <= 2 * format.bias);
}

std::optional<std::uint64_t> evaluate_float(const ScalarOperation& operation) {
  if (operation.op == spv::OpConvertSToF || operation.op == spv::OpConvertUToF) return from_integer(operation);
  const unsigned width = operation.operand_bits;
  const auto [x, y, z, unused] = operation.operands;
  if (width < 16 || !is_ordinary_float(x, width) || !is_ordinary_float(y, width) || !is_ordinary_float(z, width))
    return std::nullopt;
  if (is_among<opcodes::kFloatComparison>(operation.op)) {
    return compare(operation.op, rank(x, width), rank(y, width));
  }
  const Exact a = decode(x, width);
  const Exact b = decode(y, width);
  const auto less = [width](Bits left, Bits right) { return rank(left, width) < rank(right, width); };
  switch (operation.op) {
    case spv::OpIsNan:
    case spv::OpIsInf:
      return 0;
    case spv::OpConvertFToS:
    case spv::OpConvertFToU:
      return to_integer(a, operation.result_bits, operation.op == spv::OpConvertFToS);
    case spv::OpFConvert:
      return encode(a, operation.result_bits);
    case spv::OpQuantizeToF16:
      return encode(a, 16) ? Outcome(x) : std::nullopt;
    case spv::OpFNegate:
      return x != 0 ? encode(negate(a), width) : std::nullopt;
    case spv::OpFAdd:
      return encode(add(a, b), width);
    case spv::OpFSub:
      return encode(add(a, negate(b)), width);
    case spv::OpFMul:
    case spv::OpVectorTimesScalar:
      return encode(multiply(a, b), width);
    case kGlsl + GLSLstd450FAbs:
      return x & low_bits(width - 1);
    case kGlsl + GLSLstd450Floor:
      return encode(floor(a), width);
    case kGlsl + GLSLstd450Ceil:
      return encode_rounded(negate(floor(negate(a))), a, width);
    case kGlsl + GLSLstd450Trunc:
      return encode_rounded(truncate(a), a, width);
    case kGlsl + GLSLstd450FMin:
    case kGlsl + GLSLstd450NMin:
      return std::min(x, y, less);
    case kGlsl + GLSLstd450FMax:
    case kGlsl + GLSLstd450NMax:
      return std::max(x, y, less);
    case kGlsl + GLSLstd450FClamp:
    case kGlsl + GLSLstd450NClamp:
      return less(z, y) ? std::nullopt : Outcome(std::clamp(x, y, z, less));
    default:
      return std::nullopt;
  }
}

}  // namespace whittle::optimizer
