// What Whittle knows beyond the grammar: which extensions it understands, and what instructions do.
#pragma once

#include <string>

#include "analyse/program.h"

namespace whittle {

// These refuse what is not understood.
void check_extension(const std::string& name);
void check_capability(Word capability);
InstructionSet instruction_set(const std::string& name);

// Anything that is not listed as harmless has effects.
constexpr StepKind kind_of(Word opcode) {
  const auto within = [opcode](spv::Op first, spv::Op last) { return opcode >= first && opcode <= last; };
  switch (opcode) {
    case spv::OpCopyObject:
      return StepKind::kCopy;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
      return StepKind::kAccessChain;
    case spv::OpLoad:
      return StepKind::kLoad;
    case spv::OpStore:
      return StepKind::kStore;
    case spv::OpCopyMemory:
      return StepKind::kCopyMemory;
    case spv::OpFunctionCall:
      return StepKind::kCall;
    case spv::OpReturn:
    case spv::OpReturnValue:
      return StepKind::kReturn;
    case spv::OpKill:
    case spv::OpUnreachable:
    case spv::OpTerminateInvocation:
    case spv::OpIgnoreIntersectionKHR:
    case spv::OpTerminateRayKHR:
    case spv::OpEmitMeshTasksEXT:
      return StepKind::kAbort;
    case spv::OpPtrAccessChain:
    case spv::OpArrayLength:
    case spv::OpSampledImage:
    case spv::OpImage:
    case spv::OpImageQuerySizeLod:
    case spv::OpImageQuerySize:
    case spv::OpImageQueryLevels:
    case spv::OpImageQuerySamples:
    case spv::OpImageSparseTexelsResident:
    case spv::OpCopyLogical:
    case spv::OpCooperativeMatrixLengthKHR:
    case spv::OpCompositeConstructReplicateEXT:
      return StepKind::kPure;
    case spv::OpImageTexelPointer:
    case spv::OpImageQueryLod:
    case spv::OpIsHelperInvocationEXT:
      return StepKind::kRemovable;
    default:
      break;
  }
  if (within(spv::OpVectorExtractDynamic, spv::OpTranspose) || within(spv::OpConvertFToU, spv::OpBitCount) ||
      within(spv::OpPtrEqual, spv::OpPtrDiff) || within(spv::OpSDot, spv::OpSUDotAccSat)) {
    return StepKind::kPure;
  }
  if (within(spv::OpImageSampleImplicitLod, spv::OpImageDrefGather) || within(spv::OpDPdx, spv::OpFwidthCoarse) ||
      within(spv::OpImageSparseSampleImplicitLod, spv::OpImageSparseDrefGather)) {
    return StepKind::kRemovable;
  }
  return StepKind::kEffect;
}

StepKind kind_of_extended(InstructionSet set, Word instruction);

}  // namespace whittle
