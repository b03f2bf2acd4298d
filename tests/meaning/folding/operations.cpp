#include "operations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace whittle::test {
namespace {

std::uint64_t ones(unsigned width) { return ~std::uint64_t{0} >> (64 - width); }
std::uint64_t top_bit(unsigned width) { return std::uint64_t{1} << (width - 1); }
unsigned mantissa_bits(unsigned width) { return width == 16 ? 10 : width == 32 ? 23 : 52; }
std::uint64_t exponent_bias(unsigned width) { return ones(width - mantissa_bits(width) - 2); }

// The most telling values come first, as operations with many operands take only a few.
std::vector<std::uint64_t> float_edges(unsigned width) {
  const unsigned mantissa = mantissa_bits(width);
  const std::uint64_t minus = top_bit(width);
  const std::uint64_t smallest_normal = std::uint64_t{1} << mantissa;
  const std::uint64_t infinity = minus - smallest_normal;
  // (1 + quarters / 4) * 2^exponent
  const auto number = [&](int exponent, std::uint64_t quarters) {
    return (exponent_bias(width) + exponent) << mantissa | quarters << (mantissa - 2);
  };
  const std::uint64_t one = number(0, 0);
  const std::uint64_t third = number(-2, 0) | (0x5555555555555555 & ones(mantissa));
  const std::uint64_t last_fraction = number(static_cast<int>(mantissa), 0) - 1;
  return {0,
          one,
          minus,
          minus | number(1, 1),
          number(-1, 0),
          third,
          number(1, 2),
          minus | one,
          number(0, 2),
          number(1, 1),
          one + 1,
          minus | number(-1, 0),
          last_fraction,
          number(7, 0),
          number(15, 0),
          infinity - 1,
          smallest_normal,
          1,
          infinity,
          minus | infinity,
          infinity | smallest_normal >> 1U};
}

std::vector<std::uint64_t> edges(Scalar type, unsigned operation_width) {
  const std::uint64_t all = ones(type.width);
  switch (type.kind) {
    case 'b':
      return {0, 1};
    case 'c':
      return {0, 1, 7, operation_width - 1, operation_width};
    case 'f':
      return float_edges(type.width);
    default:
      return {0,
              all,
              top_bit(type.width),
              1,
              0x9E3779B97F4A7C15 >> (64 - type.width),
              all >> 1U,
              2,
              all - 6,
              3,
              7,
              operation_width - 1,
              top_bit(type.width) + 1,
              ones(type.width / 2) + 1};
  }
}

bool divides(const Operands& x, Scalar /*result*/) { return x[1].bits != 0; }
bool divides_signed(const Operands& x, Scalar result) {
  return divides(x, result) && (x[0].bits != top_bit(result.width) || x[1].as_signed() != -1);
}
bool has_remainder(const Operands& x, Scalar /*result*/) { return x[0].as_signed() >= 0 && x[1].as_signed() > 0; }
bool shifts(const Operands& x, Scalar result) { return x[1].bits < result.width; }
bool has_field(const Operands& x, Scalar result) { return x[x.size() - 2].bits + x.back().bits <= result.width; }
bool ordered_unsigned(const Operands& x, Scalar /*result*/) { return x[1].bits <= x[2].bits; }
bool ordered_signed(const Operands& x, Scalar /*result*/) { return x[1].as_signed() <= x[2].as_signed(); }
bool ordered_float(const Operands& x, Scalar /*result*/) { return x[1].as_float() <= x[2].as_float(); }
bool fits_integer(const Operands& x, Scalar result) {
  const double whole = std::trunc(x[0].as_float());
  const double limit = std::ldexp(1, static_cast<int>(result.width) - (result.kind == 's' ? 1 : 0));
  return whole < limit && whole >= (result.kind == 's' ? -limit : 0);
}

Scalar scalar_of(char letter, unsigned width, unsigned second_width) {
  if (letter == 'b' || letter == 'c') return {letter, 32};
  return {static_cast<char>(std::tolower(letter)), std::isupper(letter) != 0 ? second_width : width};
}

void add_cases(Instance& instance, Operands& chosen) {
  const std::size_t count = instance.operand_types.size();
  if (chosen.size() == count) {
    const auto is_defined = instance.operation->is_defined;
    if (is_defined == nullptr || is_defined(chosen, instance.result_type)) instance.cases.push_back(chosen);
    return;
  }
  const Scalar type = instance.operand_types[chosen.size()];
  std::vector<std::uint64_t> values = edges(type, instance.operand_types[0].width);
  if (count > 2) values.resize(std::min<std::size_t>(values.size(), count == 3 ? 7 : 5));
  for (const std::uint64_t bits : values) {
    chosen.push_back({type, bits});
    add_cases(instance, chosen);
    chosen.pop_back();
  }
}

}  // namespace

std::int64_t Value::as_signed() const {
  return static_cast<std::int64_t>((bits ^ top_bit(type.width)) - top_bit(type.width));
}

double Value::as_float() const {
  const unsigned mantissa = mantissa_bits(type.width);
  const std::uint64_t exponent = (bits & ones(type.width - 1)) >> mantissa;
  const std::uint64_t fraction = bits & ones(mantissa);
  const auto scale = static_cast<int>(std::max<std::uint64_t>(exponent, 1) - exponent_bias(type.width) - mantissa);
  double magnitude = std::ldexp(static_cast<double>(fraction + (exponent != 0 ? ones(mantissa) + 1 : 0)), scale);
  if (exponent > 2 * exponent_bias(type.width)) magnitude = fraction == 0 ? INFINITY : NAN;
  return as_signed() < 0 ? -magnitude : magnitude;
}

const std::vector<Operation>& all_operations() {
  constexpr unsigned kSpec = Operation::kSpecConstantOp;
  constexpr unsigned k32 = Operation::kOnly32Bits;
  constexpr unsigned kConvert = Operation::kWidthsDiffer | kSpec;
  // clang-format off
  static const std::vector<Operation> operations = {
      {"IAdd", "uuu", kSpec}, {"ISub", "sss", kSpec}, {"IMul", "sus", kSpec}, {"SNegate", "ss", kSpec},
      {"UDiv", "uuu", kSpec, divides}, {"UMod", "uuu", kSpec, divides}, {"SDiv", "sss", kSpec, divides_signed},
      {"SRem", "sss", kSpec, has_remainder}, {"SMod", "sss", kSpec, has_remainder},
      {"ShiftLeftLogical", "sUs", kSpec, shifts}, {"ShiftRightLogical", "sUs", kSpec, shifts},
      {"ShiftRightArithmetic", "uUu", kSpec, shifts},
      {"BitwiseAnd", "uuu", kSpec}, {"BitwiseOr", "sss", kSpec}, {"BitwiseXor", "usu", kSpec}, {"Not", "ss", kSpec},
      {"BitFieldInsert", "uuccu", k32, has_field}, {"BitFieldSExtract", "sccs", k32, has_field},
      {"BitFieldUExtract", "uccu", k32, has_field}, {"BitReverse", "uu", k32}, {"BitCount", "ss", k32},

      {"IEqual", "usb", kSpec}, {"INotEqual", "sub", kSpec},
      {"ULessThan", "ssb", kSpec}, {"ULessThanEqual", "uub", kSpec},
      {"UGreaterThan", "uub", kSpec}, {"UGreaterThanEqual", "uub", kSpec},
      {"SLessThan", "uub", kSpec}, {"SLessThanEqual", "ssb", kSpec},
      {"SGreaterThan", "ssb", kSpec}, {"SGreaterThanEqual", "ssb", kSpec},
      {"LogicalAnd", "bbb", kSpec}, {"LogicalOr", "bbb", kSpec}, {"LogicalNot", "bb", kSpec},
      {"LogicalEqual", "bbb", kSpec}, {"LogicalNotEqual", "bbb", kSpec}, {"Select", "bsss", kSpec},

      {"UConvert", "sU", kConvert}, {"SConvert", "uS", kConvert}, {"FConvert", "fF", kConvert},
      {"ConvertUToF", "uF"}, {"ConvertSToF", "sF"}, {"ConvertFToU", "fU", 0, fits_integer},
      {"ConvertFToS", "fS", 0, fits_integer}, {"Bitcast", "su"}, {"Bitcast", "uf"}, {"Bitcast", "fs"},
      {"QuantizeToF16", "ff", kSpec | k32},

      {"GLSL.UMin", "uuu"}, {"GLSL.UMax", "uuu"}, {"GLSL.SMin", "sss"}, {"GLSL.SMax", "sss"},
      {"GLSL.UClamp", "uuuu", 0, ordered_unsigned}, {"GLSL.SClamp", "ssss", 0, ordered_signed},
      {"GLSL.SAbs", "ss"}, {"GLSL.SSign", "ss"},
      {"GLSL.FindILsb", "us", k32}, {"GLSL.FindUMsb", "us", k32}, {"GLSL.FindSMsb", "ss", k32},

      {"FAdd", "fff"}, {"FSub", "fff"}, {"FMul", "fff"}, {"FNegate", "ff"},
      {"FOrdEqual", "ffb"}, {"FOrdNotEqual", "ffb"}, {"FOrdLessThan", "ffb"}, {"FOrdLessThanEqual", "ffb"},
      {"FOrdGreaterThan", "ffb"}, {"FOrdGreaterThanEqual", "ffb"},
      {"FUnordEqual", "ffb"}, {"FUnordNotEqual", "ffb"}, {"FUnordLessThan", "ffb"}, {"FUnordLessThanEqual", "ffb"},
      {"FUnordGreaterThan", "ffb"}, {"FUnordGreaterThanEqual", "ffb"}, {"IsNan", "fb"}, {"IsInf", "fb"},
      {"GLSL.FAbs", "ff"}, {"GLSL.Floor", "ff"}, {"GLSL.Ceil", "ff"}, {"GLSL.Trunc", "ff"},
      {"GLSL.FMin", "fff"}, {"GLSL.FMax", "fff"}, {"GLSL.NMin", "fff"}, {"GLSL.NMax", "fff"},
      {"GLSL.FClamp", "ffff", 0, ordered_float}, {"GLSL.NClamp", "ffff", 0, ordered_float},
  };
  // clang-format on
  return operations;
}

std::vector<Instance> instances_of(const Operation& operation) {
  const std::string_view kinds = operation.kinds;
  const bool two_widths = std::ranges::any_of(kinds, [](char letter) { return std::isupper(letter) != 0; });
  const bool only_32 = (operation.traits & Operation::kOnly32Bits) != 0 || kinds.find_first_not_of('b') == kinds.npos;
  std::vector<Instance> instances;
  for (const unsigned width : {8, 16, 32, 64}) {
    for (const unsigned second : {8, 16, 32, 64}) {
      if ((only_32 && width != 32) || (!two_widths && second != width)) continue;
      if ((operation.traits & Operation::kWidthsDiffer) != 0 && second == width) continue;
      std::vector<Scalar> types;
      for (const char letter : kinds) types.push_back(scalar_of(letter, width, second));
      if (std::ranges::any_of(types, [](Scalar type) { return type.kind == 'f' && type.width == 8; })) continue;
      instances.push_back({&operation, {types.begin(), types.end() - 1}, types.back(), {}});
      Operands chosen;
      add_cases(instances.back(), chosen);
    }
  }
  return instances;
}

std::string describe(const Instance& instance, const Operands& operands) {
  std::string text =
      fmt::format("{}{} {}", instance.result_type.kind, instance.result_type.width, instance.operation->name);
  for (const Value& value : operands) text += fmt::format(" {}{}:{:#x}", value.type.kind, value.type.width, value.bits);
  return text;
}

}  // namespace whittle::test
