#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <spirv/unified1/spirv.hpp>

namespace whittle {

// Seven characters at most, and zeros.
using ShortName = std::array<char, 8>;

// A compute shader that does nothing, and is valid in every version of Vulkan.
constexpr auto empty_shader(const ShortName& entry_point) {
  enum Id : std::uint8_t { kMain = 1, kVoid, kSignature, kBlock, kBound };
  const auto op = [](spv::Op opcode, std::uint32_t operands) { return (operands + 1) << spv::WordCountShift | opcode; };
  const auto name = std::bit_cast<std::array<std::uint32_t, 2>>(entry_point);
  // clang-format off
  return std::to_array<std::uint32_t>({
      spv::MagicNumber, 0x10000, 0, kBound, 0,
      op(spv::OpCapability, 1), spv::CapabilityShader,
      op(spv::OpMemoryModel, 2), spv::AddressingModelLogical, spv::MemoryModelGLSL450,
      op(spv::OpEntryPoint, 4), spv::ExecutionModelGLCompute, kMain, name[0], name[1],
      op(spv::OpExecutionMode, 5), kMain, spv::ExecutionModeLocalSize, 1, 1, 1,
      op(spv::OpTypeVoid, 1), kVoid,
      op(spv::OpTypeFunction, 2), kSignature, kVoid,
      op(spv::OpFunction, 4), kVoid, kMain, spv::FunctionControlMaskNone, kSignature,
      op(spv::OpLabel, 1), kBlock,
      op(spv::OpReturn, 0),
      op(spv::OpFunctionEnd, 0)});
  // clang-format on
}

}  // namespace whittle
