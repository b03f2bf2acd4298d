#include "reference.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <optional>
#include <stdexcept>

namespace whittle::test {
namespace {

using Bits = std::uint64_t;
using Real = long double;

bool bit(Bits bits, Bits index) { return (bits >> index & 1U) != 0; }
Bits highest_bit(Bits bits) { return static_cast<Bits>(63 - std::countl_zero(bits)); }

// The 32-bit number whose bit i is is_set(i).
template <class IsSet>
Bits from_bits(IsSet is_set) {
  Bits bits = 0;
  for (unsigned i = 0; i < 32; ++i) bits |= Bits{is_set(i)} << i;
  return bits;
}

Real quantize_to_half(Real x) {
  if (std::fabs(x) > 65504) return std::copysign(INFINITY, x);
  if (std::fabs(x) < std::ldexp(1, -14)) return std::copysign(0, x);
  const Real step = std::ldexp(1, std::ilogb(x) - 10);
  return std::nearbyint(x / step) * step;
}

// The last one stands in for those that an operation does not have.
const Value& operand(const Operands& operands, std::size_t index) {
  return operands[std::min(index, operands.size() - 1)];
}

Real real(const Operands& operands, std::size_t index) {
  return operand(operands, index).type.kind == 'f' ? operand(operands, index).as_float() : 0;
}

std::optional<Bits> on_integers(std::string_view name, const Operands& operands) {
  const Bits a = operand(operands, 0).bits;
  const Bits b = operand(operands, 1).bits;
  const Bits c = operand(operands, 2).bits;
  const Bits d = operand(operands, 3).bits;
  const std::int64_t sa = operand(operands, 0).as_signed();
  const std::int64_t sb = operand(operands, 1).as_signed();
  const std::int64_t sc = operand(operands, 2).as_signed();
  if (name == "IAdd") return a + b;
  if (name == "ISub") return a - b;
  if (name == "IMul") return a * b;
  if (name == "SNegate") return -a;
  if (name == "UDiv") return a / b;
  if (name == "UMod") return a % b;
  if (name == "SDiv") return sa / sb;
  if (name == "SRem") return sa % sb;
  if (name == "SMod") return sa % sb;
  if (name == "ShiftLeftLogical") return a << b;
  if (name == "ShiftRightLogical") return a >> b;
  if (name == "ShiftRightArithmetic") return sa >> b;
  if (name == "BitwiseAnd") return a & b;
  if (name == "BitwiseOr") return a | b;
  if (name == "BitwiseXor") return a ^ b;
  if (name == "Not") return ~a;
  if (name == "BitFieldInsert")
    return from_bits([&](unsigned i) { return i >= c && i < c + d ? bit(b, i - c) : bit(a, i); });
  if (name == "BitFieldSExtract")
    return from_bits([&](unsigned i) { return c != 0 && bit(a, b + std::min<Bits>(i, c - 1)); });
  if (name == "BitFieldUExtract") return from_bits([&](unsigned i) { return i < c && bit(a, b + i); });
  if (name == "BitReverse") return from_bits([&](unsigned i) { return bit(a, 31 - i); });
  if (name == "BitCount") return std::bitset<64>(a).count();
  if (name == "IEqual") return a == b;
  if (name == "INotEqual") return a != b;
  if (name == "ULessThan") return a < b;
  if (name == "ULessThanEqual") return a <= b;
  if (name == "UGreaterThan") return a > b;
  if (name == "UGreaterThanEqual") return a >= b;
  if (name == "SLessThan") return sa < sb;
  if (name == "SLessThanEqual") return sa <= sb;
  if (name == "SGreaterThan") return sa > sb;
  if (name == "SGreaterThanEqual") return sa >= sb;
  if (name == "LogicalAnd") return a & b;
  if (name == "LogicalOr") return a | b;
  if (name == "LogicalNot") return a == 0;
  if (name == "LogicalEqual") return a == b;
  if (name == "LogicalNotEqual") return a != b;
  if (name == "Select") return a != 0 ? b : c;
  if (name == "UConvert") return a;
  if (name == "SConvert") return sa;
  if (name == "Bitcast") return a;
  if (name == "GLSL.UMin") return std::min(a, b);
  if (name == "GLSL.UMax") return std::max(a, b);
  if (name == "GLSL.SMin") return std::min(sa, sb);
  if (name == "GLSL.SMax") return std::max(sa, sb);
  if (name == "GLSL.UClamp") return std::clamp(a, b, c);
  if (name == "GLSL.SClamp") return std::clamp(sa, sb, sc);
  if (name == "GLSL.SAbs") return sa < 0 ? -a : a;
  if (name == "GLSL.SSign") return sa < 0 ? ~Bits{0} : Bits{sa > 0};
  if (name == "GLSL.FindILsb") return highest_bit(a & -a);
  if (name == "GLSL.FindUMsb") return highest_bit(a);
  if (name == "GLSL.FindSMsb") return highest_bit(sa < 0 ? ~sa : sa);
  return std::nullopt;
}

std::optional<Bits> from_floats(std::string_view name, const Operands& operands) {
  const Real x = real(operands, 0);
  const Real y = real(operands, 1);
  if (name == "ConvertFToU") return static_cast<Bits>(std::max<Real>(x, 0));
  if (name == "ConvertFToS") return static_cast<std::int64_t>(x);
  if (name == "IsNan") return std::isnan(x);
  if (name == "IsInf") return std::isinf(x);
  if (name == "FOrdEqual") return x == y;
  if (name == "FOrdNotEqual") return std::islessgreater(x, y);
  if (name == "FOrdLessThan") return x < y;
  if (name == "FOrdLessThanEqual") return x <= y;
  if (name == "FOrdGreaterThan") return x > y;
  if (name == "FOrdGreaterThanEqual") return x >= y;
  if (name == "FUnordEqual") return !std::islessgreater(x, y);
  if (name == "FUnordNotEqual") return x != y;
  if (name == "FUnordLessThan") return !std::isgreaterequal(x, y);
  if (name == "FUnordLessThanEqual") return !std::isgreater(x, y);
  if (name == "FUnordGreaterThan") return !std::islessequal(x, y);
  if (name == "FUnordGreaterThanEqual") return !std::isless(x, y);
  return std::nullopt;
}

Real to_float(std::string_view name, const Operands& operands) {
  const Real x = real(operands, 0);
  const Real y = real(operands, 1);
  const Real z = real(operands, 2);
  if (name == "ConvertUToF") return static_cast<Real>(operands[0].bits);
  if (name == "ConvertSToF") return static_cast<Real>(operands[0].as_signed());
  if (name == "FConvert") return x;
  if (name == "QuantizeToF16") return quantize_to_half(x);
  if (name == "FAdd") return x + y;
  if (name == "FSub") return x - y;
  if (name == "FMul") return x * y;
  if (name == "FNegate") return -x;
  if (name == "GLSL.FAbs") return std::fabs(x);
  if (name == "GLSL.Floor") return std::floor(x);
  if (name == "GLSL.Ceil") return std::ceil(x);
  if (name == "GLSL.Trunc") return std::trunc(x);
  if (name == "GLSL.FMin") return std::fmin(x, y);
  if (name == "GLSL.NMin") return std::fmin(x, y);
  if (name == "GLSL.FMax") return std::fmax(x, y);
  if (name == "GLSL.NMax") return std::fmax(x, y);
  if (name == "GLSL.FClamp") return std::fmin(std::fmax(x, y), z);
  if (name == "GLSL.NClamp") return std::fmin(std::fmax(x, y), z);
  throw std::logic_error("no reference for " + std::string(name));
}

}  // namespace

bool is_right(const Instance& instance, const Operands& operands, std::uint64_t result_bits) {
  const std::string_view name = instance.operation->name;
  const Bits mask = ~Bits{0} >> (64 - instance.result_type.width);
  if (const std::optional<Bits> bits = on_integers(name, operands)) return ((*bits ^ result_bits) & mask) == 0;
  if (const std::optional<Bits> bits = from_floats(name, operands)) return ((*bits ^ result_bits) & mask) == 0;
  const Real expected = to_float(name, operands);
  const Real actual = Value{instance.result_type, result_bits & mask}.as_float();
  return actual == expected && std::signbit(actual) == std::signbit(expected);
}

}  // namespace whittle::test
