// Compares what the optimizer folds with the results that the specification gives.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <whittle/optimizer.h>
#include <whittle/validate.h>

#include <algorithm>
#include <bit>

#include "modules.h"
#include "reference.h"
#include "support/compiler.h"
#include "support/lavapipe.h"

namespace whittle::test {
namespace {

gpu::Words optimized(const gpu::Words& module) {
  const Result result = Module::analyse(module).specialize({.verify = true});
  if (result.status != Result::Status::kOptimized) throw std::runtime_error("refused: " + result.reason);
  if (const auto fault = find_fault(result.words, {.environment = SPV_ENV_VULKAN_1_2}))
    throw std::runtime_error(*fault);
  return result.words;
}

gpu::Words execute(const gpu::Words& module, const Instance& instance) {
  return gpu::run_compute(lavapipe(), module, records_of(instance), {}, gpu::count(instance.cases));
}

bool has_floats(const Operation& operation) { return operation.kinds.find_first_of("fF") != std::string_view::npos; }

class Folding : public ::testing::TestWithParam<std::size_t> {
 protected:
  static const Operation& operation() { return all_operations().at(GetParam()); }

  // A vector folds only whole, so its other component takes a case that folds as a scalar.
  static std::size_t find_companion(const Instance& instance) {
    const auto folded = stored_constants(optimized(constant_module(instance, Form::kConstants, 0)));
    const auto first = std::ranges::find_if(folded, [](const auto& bits) { return bits.has_value(); });
    return first != folded.end() ? first - folded.begin() : 0;
  }

  static void expect_right_results(const Instance& instance, Form form) {
    const std::size_t companion = form == Form::kVectors ? find_companion(instance) : 0;
    const auto folded = stored_constants(optimized(constant_module(instance, form, companion)));
    ASSERT_EQ(folded.size(), instance.cases.size());
    for (std::size_t index = 0; index < folded.size(); ++index) {
      const Operands& operands = instance.cases[index];
      // Floats fold only where every driver gives the same bits.
      ASSERT_TRUE(folded[index] || has_floats(operation())) << "not folded: " << describe(instance, operands);
      if (!folded[index]) continue;
      ASSERT_TRUE(is_right(instance, operands, *folded[index]))
          << describe(instance, operands) << " gave " << *folded[index];
    }
    EXPECT_THAT(folded, ::testing::Contains(::testing::Ne(std::nullopt))) << "never folded: " << describe(instance, {});
  }

  // Identities such as x & 0 and x - x fold with one operand unknown.
  static void expect_identities_hold(const Instance& instance) {
    for (std::size_t operand = 0; operand < 2; ++operand) {
      const Scalar type = instance.operand_types[operand];
      std::vector<std::optional<Value>> knowns;
      for (const Operands& operands : instance.cases) {
        const Value value = operands[operand];
        const bool telling = value.bits <= 1 || value.as_signed() == -1 ||
                             (type.kind == 'f' && value.as_float() == 1) ||
                             value.bits == std::uint64_t{1} << (type.width - 1);
        if (telling && std::ranges::none_of(knowns, [&](const auto& known) { return known->bits == value.bits; })) {
          knowns.emplace_back(value);
        }
      }
      if (operand == 1 && type.width == instance.operand_types[0].width) knowns.emplace_back();
      for (const std::optional<Value>& known : knowns) expect_identity_holds(instance, operand, known);
    }
  }

  static void expect_identity_holds(const Instance& instance, std::size_t operand, const std::optional<Value>& known) {
    const gpu::Words original = half_known_module(instance, operand, known);
    const gpu::Words folded = optimized(original);
    // Compiling is the cost here, and shows nothing if folding changed nothing.
    if (folded == Module::analyse(original).specialize({.disabled = bit(Transformation::kFold)}).words) return;
    const gpu::Words results = execute(folded, instance);
    for (std::size_t index = 0; index < instance.cases.size(); ++index) {
      const Operands& operands = instance.cases[index];
      if (operands[operand].bits != known.value_or(operands[0]).bits) continue;
      ASSERT_TRUE(is_right(instance, operands, result_in(results, index)))
          << describe(instance, operands) << " with only operand " << operand << " known";
    }
  }
};

TEST_P(Folding, GivesTheSpecifiedResult) {
  for (const Instance& instance : instances_of(operation())) {
    ASSERT_FALSE(instance.cases.empty());
    expect_right_results(instance, Form::kConstants);
    expect_right_results(instance, Form::kVectors);
    if ((operation().traits & Operation::kSpecConstantOp) != 0) expect_right_results(instance, Form::kSpecConstants);
    if (instance.operand_types.size() == 2) expect_identities_hold(instance);
  }
}

// Guards against misreading the specification twice. Drivers get some edge values wrong, so a few may differ.
TEST_P(Folding, MostlyAgreesWithADriver) {
  std::size_t compared = 0;
  std::vector<std::string> differing;
  for (const Instance& instance : instances_of(operation())) {
    const gpu::Words by_driver = execute(runtime_module(instance), instance);
    const auto folded = stored_constants(optimized(constant_module(instance, Form::kConstants, 0)));
    for (std::size_t index = 0; index < folded.size(); ++index) {
      if (!folded[index]) continue;
      ++compared;
      const Operands& operands = instance.cases[index];
      if (!is_right(instance, operands, result_in(by_driver, index))) differing.push_back(describe(instance, operands));
    }
  }
  EXPECT_LT(differing.size() * 10, compared) << testing::PrintToString(differing);
}

std::string name_of(const ::testing::TestParamInfo<std::size_t>& test) {
  const Operation& operation = all_operations().at(test.param);
  return std::string(operation.name.substr(operation.name.find('.') + 1)) + "_" + std::string(operation.kinds);
}

INSTANTIATE_TEST_SUITE_P(Each, Folding, ::testing::Range<std::size_t>(0, all_operations().size()), name_of);

// Bit casts between shapes, reductions and broadcasts, which do not work component by component.
TEST(FoldingAcrossComponents, GivesTheSpecifiedResult) {
  constexpr std::string_view kShader = R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(binding = 0) buffer Buffer {{ uint data[]; }};
    void main() {{
      uint x = {}, y = {};
      data[0] = uint(pack64(uvec2(x, y)) >> 24);
      data[1] = unpack32(uint64_t(x) * y).y;
      data[2] = uint(unpack16(x).y);
      data[3] = uint(int(unpack8(int(y)).z));
      data[4] = pack32(u8vec4(x, y, x >> 24, y >> 8));
      data[5] = uint(pack64(u16vec4(x, y, x >> 16, y >> 16)) >> 28);
      data[6] = any(lessThan(uvec3(x, y, 7), uvec3(y, 1, x))) ? 1 : 0;
      data[7] = all(notEqual(uvec4(x, y, x, y), uvec4(0, 1, 2, x))) ? 1 : 0;
      data[8] = floatBitsToUint((vec2(1.5, x & 255) * float(y >> 24)).y);
      data[9] = mix(uvec2(x, y), uvec2(y, 5), bvec2(x < y, y < x)).y;
    }})";
  const gpu::Words edges = {0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0x9e3779b9};
  for (const std::uint32_t x : edges) {
    for (const std::uint32_t y : edges) {
      const std::uint64_t halves = (x & 0xffffU) | y << 16U | std::uint64_t{(x >> 16U) | (y & 0xffff0000U)} << 32U;
      const gpu::Words expected = {x >> 24U | y << 8U,
                                   static_cast<std::uint32_t>(std::uint64_t{x} * y >> 32U),
                                   x >> 16U,
                                   static_cast<std::uint32_t>(static_cast<std::int32_t>(y << 8U) >> 24),
                                   (x & 0xffU) | (y & 0xffU) << 8U | (x >> 24U) << 16U | (y >> 8U) << 24U,
                                   static_cast<std::uint32_t>(halves >> 28U),
                                   x < y || y < 1 || x > 7 ? 1U : 0U,
                                   x != 0 && y != 1 && x != 2 && y != x ? 1U : 0U,
                                   std::bit_cast<std::uint32_t>(static_cast<float>((x & 255U) * (y >> 24U))),
                                   y < x ? 5 : y};
      const gpu::Words known = compile_glsl(fmt::format(kShader, fmt::format("{}u", x), fmt::format("{}u", y)));
      EXPECT_THAT(stored_constants(optimized(known)), ::testing::ElementsAreArray(expected))
          << "x = " << x << ", y = " << y;
    }
  }
}

}  // namespace
}  // namespace whittle::test
