// What each instruction does, which the grammar does not say. An opcode that is in none of these lists has effects:
// it is never dropped, shared or folded.
#pragma once

#include <array>

#include "analyse/steps.h"

namespace whittle::optimizer {
namespace opcodes {

// clang-format off
// Pure: the result is a function of the operands alone.
inline constexpr auto kComposite = std::to_array<Word>({spv::OpVectorExtractDynamic, spv::OpVectorInsertDynamic,
    spv::OpVectorShuffle, spv::OpCompositeConstruct, spv::OpCompositeConstructReplicateEXT, spv::OpCompositeExtract,
    spv::OpCompositeInsert, spv::OpCopyLogical, spv::OpTranspose, spv::OpCooperativeMatrixLengthKHR,
    newer::OpExtractSubArrayQCOM});
inline constexpr auto kConversion = std::to_array<Word>({spv::OpConvertFToU, spv::OpConvertFToS, spv::OpConvertSToF,
    spv::OpConvertUToF, spv::OpUConvert, spv::OpSConvert, spv::OpFConvert, spv::OpQuantizeToF16, spv::OpConvertPtrToU,
    spv::OpConvertUToPtr, spv::OpBitcast, newer::OpBitcastExtractEXT, newer::OpBitCastArrayQCOM});
inline constexpr auto kArithmetic = std::to_array<Word>({spv::OpSNegate, spv::OpFNegate, spv::OpIAdd, spv::OpFAdd,
    spv::OpISub, spv::OpFSub, spv::OpIMul, spv::OpFMul, spv::OpUDiv, spv::OpSDiv, spv::OpFDiv, spv::OpUMod, spv::OpSRem,
    spv::OpSMod, spv::OpFRem, spv::OpFMod, spv::OpVectorTimesScalar, spv::OpMatrixTimesScalar, spv::OpVectorTimesMatrix,
    spv::OpMatrixTimesVector, spv::OpMatrixTimesMatrix, spv::OpOuterProduct, spv::OpDot, spv::OpIAddCarry,
    spv::OpISubBorrow, spv::OpUMulExtended, spv::OpSMulExtended, spv::OpSDot, spv::OpUDot, spv::OpSUDot,
    spv::OpSDotAccSat, spv::OpUDotAccSat, spv::OpSUDotAccSat, newer::OpFmaKHR, newer::OpBFloat16MulAddQCOM,
    newer::OpFDot2MixAcc16VALVE, newer::OpFDot2MixAcc32VALVE, newer::OpFDot4MixAcc32VALVE});
inline constexpr auto kLogical = std::to_array<Word>({spv::OpAny, spv::OpAll, spv::OpIsNan, spv::OpIsInf,
    spv::OpLogicalEqual, spv::OpLogicalNotEqual, spv::OpLogicalOr, spv::OpLogicalAnd, spv::OpLogicalNot, spv::OpSelect,
    newer::OpPoisonKHR, newer::OpFreezeKHR});
inline constexpr auto kIntegerComparison = std::to_array<Word>({spv::OpIEqual, spv::OpINotEqual, spv::OpUGreaterThan,
    spv::OpSGreaterThan, spv::OpUGreaterThanEqual, spv::OpSGreaterThanEqual, spv::OpULessThan, spv::OpSLessThan,
    spv::OpULessThanEqual, spv::OpSLessThanEqual});
inline constexpr auto kFloatComparison = std::to_array<Word>({spv::OpFOrdEqual, spv::OpFUnordEqual, spv::OpFOrdNotEqual,
    spv::OpFUnordNotEqual, spv::OpFOrdLessThan, spv::OpFUnordLessThan, spv::OpFOrdGreaterThan, spv::OpFUnordGreaterThan,
    spv::OpFOrdLessThanEqual, spv::OpFUnordLessThanEqual, spv::OpFOrdGreaterThanEqual, spv::OpFUnordGreaterThanEqual});
inline constexpr auto kBitwise = std::to_array<Word>({spv::OpShiftRightLogical, spv::OpShiftRightArithmetic,
    spv::OpShiftLeftLogical, spv::OpBitwiseOr, spv::OpBitwiseXor, spv::OpBitwiseAnd, spv::OpNot, spv::OpBitFieldInsert,
    spv::OpBitFieldSExtract, spv::OpBitFieldUExtract, spv::OpBitReverse, spv::OpBitCount});
inline constexpr auto kOnPointers = std::to_array<Word>({spv::OpPtrAccessChain, spv::OpUntypedPtrAccessChainKHR,
    spv::OpPtrEqual, spv::OpPtrNotEqual, spv::OpPtrDiff, spv::OpArrayLength, spv::OpUntypedArrayLengthKHR,
    newer::OpBufferPointerEXT});
inline constexpr auto kOnImageHandles = std::to_array<Word>({spv::OpSampledImage, spv::OpImage,
    spv::OpImageQuerySizeLod, spv::OpImageQuerySize, spv::OpImageQueryLevels, spv::OpImageQuerySamples,
    spv::OpImageSparseTexelsResident});

// Removable: without effects, but the result depends on memory or on which invocations are active.
inline constexpr auto kSampling = std::to_array<Word>({spv::OpImageSampleImplicitLod, spv::OpImageSampleExplicitLod,
    spv::OpImageSampleDrefImplicitLod, spv::OpImageSampleDrefExplicitLod, spv::OpImageSampleProjImplicitLod,
    spv::OpImageSampleProjExplicitLod, spv::OpImageSampleProjDrefImplicitLod, spv::OpImageSampleProjDrefExplicitLod,
    spv::OpImageFetch, spv::OpImageGather, spv::OpImageDrefGather, spv::OpImageSparseSampleImplicitLod,
    spv::OpImageSparseSampleExplicitLod, spv::OpImageSparseSampleDrefImplicitLod,
    spv::OpImageSparseSampleDrefExplicitLod, spv::OpImageSparseFetch, spv::OpImageSparseGather,
    spv::OpImageSparseDrefGather, spv::OpImageQueryLod, newer::OpImageGatherQCOM});
inline constexpr auto kTexelPointer = std::to_array<Word>({spv::OpImageTexelPointer,
    newer::OpUntypedImageTexelPointerEXT});
inline constexpr auto kOnNeighbours = std::to_array<Word>({spv::OpDPdx, spv::OpDPdy, spv::OpFwidth, spv::OpDPdxFine,
    spv::OpDPdyFine, spv::OpFwidthFine, spv::OpDPdxCoarse, spv::OpDPdyCoarse, spv::OpFwidthCoarse,
    spv::OpIsHelperInvocationEXT});

// Those that the walk interprets itself.
inline constexpr auto kAccessChain = std::to_array<Word>({spv::OpAccessChain, spv::OpInBoundsAccessChain,
    spv::OpUntypedAccessChainKHR, spv::OpUntypedInBoundsAccessChainKHR});
inline constexpr auto kReturn = std::to_array<Word>({spv::OpReturn, spv::OpReturnValue});
inline constexpr auto kAbort = std::to_array<Word>({spv::OpKill, spv::OpUnreachable, spv::OpTerminateInvocation,
    spv::OpIgnoreIntersectionKHR, spv::OpTerminateRayKHR, spv::OpEmitMeshTasksEXT, newer::OpAbortKHR});

// Effects that show outside the invocation whatever their operands are. There are others.
inline constexpr auto kPlainEffects = std::to_array<Word>({spv::OpKill, spv::OpTerminateInvocation,
    spv::OpDemoteToHelperInvocation, spv::OpImageWrite, spv::OpAtomicStore, spv::OpAtomicExchange,
    spv::OpAtomicCompareExchange, spv::OpAtomicIIncrement, spv::OpAtomicIDecrement, spv::OpAtomicIAdd,
    spv::OpAtomicISub, spv::OpAtomicSMin, spv::OpAtomicUMin, spv::OpAtomicSMax, spv::OpAtomicUMax, spv::OpAtomicAnd,
    spv::OpAtomicOr, spv::OpAtomicXor});
// clang-format on

inline constexpr auto kKinds = [] {
  std::array<StepKind, grammar::kOpcodeLimit> kinds{};
  kinds.fill(StepKind::kEffect);
  const auto classify = [&](StepKind kind, std::initializer_list<Words> lists) {
    for (const Words list : lists) {
      for (const Word opcode : list) {
        if (opcode < kinds.size()) kinds.at(opcode) = kind;
      }
    }
  };
  classify(StepKind::kPure, {kComposite, kConversion, kArithmetic, kLogical, kIntegerComparison, kFloatComparison,
                             kBitwise, kOnPointers, kOnImageHandles});
  classify(StepKind::kRemovable, {kSampling, kTexelPointer, kOnNeighbours});
  classify(StepKind::kAccessChain, {kAccessChain});
  classify(StepKind::kReturn, {kReturn});
  classify(StepKind::kAbort, {kAbort});
  kinds[spv::OpCopyObject] = StepKind::kCopy;
  kinds[spv::OpLoad] = StepKind::kLoad;
  kinds[spv::OpStore] = StepKind::kStore;
  kinds[spv::OpCopyMemory] = StepKind::kCopyMemory;
  kinds[spv::OpFunctionCall] = StepKind::kCall;
  return kinds;
}();

}  // namespace opcodes

// Looks an opcode up in one of the lists above, or another that is as constant, in one step.
template <const auto& kList>
bool is_among(Word opcode) {
  static constexpr auto kIsListed = [] {
    std::array<bool, std::ranges::max(kList) + 1> is_listed{};
    for (const Word each : kList) is_listed.at(each) = true;
    return is_listed;
  }();
  return opcode < kIsListed.size() && kIsListed[opcode];
}

constexpr StepKind kind_of(Word opcode) {
  return opcode < opcodes::kKinds.size() ? opcodes::kKinds[opcode] : StepKind::kEffect;
}

}  // namespace whittle::optimizer
