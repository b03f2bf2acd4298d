// The operations whose folding is checked, and the edge values that they are given.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::test {

struct Scalar {
  char kind;  // 'u', 's', 'f' or 'b'; or 'c', an unsigned count of bits, which stays scalar beside vectors
  unsigned width;
};

struct Value {
  Scalar type;
  std::uint64_t bits;  // none above the width

  [[nodiscard]] std::int64_t as_signed() const;
  [[nodiscard]] double as_float() const;
};

using Operands = std::vector<Value>;

struct Operation {
  std::string_view name;  // an opcode without "Op", or "GLSL." and an instruction of GLSL.std.450
  // The operands' kinds, then the result's. In capitals, a kind has a second width, independent of the first.
  std::string_view kinds;
  enum Traits : std::uint8_t { kNone = 0, kSpecConstantOp = 1, kOnly32Bits = 2, kWidthsDiffer = 4 };
  unsigned traits = kNone;
  bool (*is_defined)(const Operands& operands, Scalar result) = nullptr;
};

const std::vector<Operation>& all_operations();

// An operation at one choice of widths, with each combination of edge values for which Vulkan defines its result.
struct Instance {
  const Operation* operation;
  std::vector<Scalar> operand_types;
  Scalar result_type;
  std::vector<Operands> cases;
};

std::vector<Instance> instances_of(const Operation& operation);

std::string describe(const Instance& instance, const Operands& operands);

}  // namespace whittle::test
