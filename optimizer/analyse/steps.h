// A function of the input as a tree of regions, stored flat and in order as steps.
//
// There are no labels. An exit names the region that it leaves, and a region knows where it ends, so an arm that is
// not taken is skipped in one step. Values cross the end of a region through slots: each OpPhi is one, assigned on
// the way to it, and so is each value that is used outside the arm that defines it.
#pragma once

#include <cassert>

#include "analyse/decorations.h"

namespace whittle::optimizer {

using StepIndex = Index<struct StepTag, Zero::kIsFirst>;
using RegionIndex = Index<struct RegionTag, Zero::kIsNone>;
using CaseIndex = Index<struct CaseTag, Zero::kIsNone>;
using FunctionIndex = Index<struct FunctionTag, Zero::kIsFirst>;

enum class StepKind : std::uint8_t {
  // Instructions.
  kPure,       // a function of its operands alone
  kRemovable,  // without effects, but depends on memory or on which invocations are active
  kEffect,
  kCopy,
  kAccessChain,
  kLoad,
  kStore,
  kCopyMemory,
  kInitialize,  // an OpVariable with an initializer
  kCall,
  kReturn,
  kAbort,  // any other instruction that ends the invocation
  kDebug,  // DebugDeclare, DebugValue or DebugFunctionDefinition
  // Slots.
  kPhi,
  kAssign,  // gives a phi its value
  kReload,  // takes up a value whose arm has ended
  // Structure.
  kIf,      // then... kArmEnd else... kArmEnd
  kSwitch,  // each case... kArmEnd
  kLoop,    // body... kArmEnd(wrapper) continuation... kArmEnd
  kBlock,   // ... kArmEnd
  kArmEnd,
  kExit,
  // Stands for a block without other steps, in traces.
  kEmpty,
};

constexpr bool is_instruction(StepKind kind) { return kind < StepKind::kPhi; }
constexpr bool is_on_slot(StepKind kind) { return kind >= StepKind::kPhi && kind < StepKind::kIf; }
constexpr bool is_structure(StepKind kind) { return kind >= StepKind::kIf && kind < StepKind::kEmpty; }

// A tagged union in 16 bytes: `kind` says which of the accessors apply.
class Step {
 public:
  Step() = default;
  static Step instruction(StepKind kind, Offset offset, IdMask mask) { return {kind, offset, mask.bits(), 0}; }
  static Step call(Offset offset, FunctionIndex callee) {
    return {StepKind::kCall, offset, kAllIds.bits(), callee.number()};
  }
  static Step phi(Offset offset, Id phi) { return {StepKind::kPhi, offset, phi.number(), 0}; }
  static Step assignment(Id phi, Id value) { return {StepKind::kAssign, kNone, phi.number(), value.number()}; }
  static Step reload(Id value) { return {StepKind::kReload, kNone, value.number(), 0}; }
  static Step structure(StepKind kind, RegionIndex region, Offset offset = kNone) {
    return {kind, offset, region.number(), 0};
  }
  static Step empty(Offset label) { return {StepKind::kEmpty, label, 0, 0}; }

  [[nodiscard]] IdMask mask() const { return payload<IdMask>(is_instruction(kind), 0); }
  // The phi, or the value that is reloaded.
  [[nodiscard]] Id slot_id() const { return payload<Id>(is_on_slot(kind), 0); }
  [[nodiscard]] RegionIndex region() const { return payload<RegionIndex>(is_structure(kind), 0); }
  [[nodiscard]] FunctionIndex callee() const { return payload<FunctionIndex>(kind == StepKind::kCall, 1); }
  [[nodiscard]] Id assigned() const { return payload<Id>(kind == StepKind::kAssign, 1); }

  Offset offset = kNone;
  StepKind kind = StepKind::kEmpty;
  std::uint8_t head = 0;  // as in grammar::Opcode
  Traits traits{};
  bool escapes = false;  // a kReload needs the result

 private:
  Step(StepKind what, Offset where, std::uint32_t first, std::uint32_t second)
      : offset(where), kind(what), payload_{first, second} {}

  template <class T>
  [[nodiscard]] T payload([[maybe_unused]] bool applies, std::size_t position) const {
    assert(applies);
    return T(payload_[position]);
  }

  std::array<std::uint32_t, 2> payload_{};
};

struct Region {
  StepIndex end{};
  Offset merge = kNone;         // its OpSelectionMerge or OpLoopMerge
  RegionIndex wrapper = kNone;  // a block around an if, or around a loop's body, for exits to its end
  bool is_verbatim = false;     // an Invariant output depends on what it decides
  // Of an if.
  StepIndex second_arm{};
  RegionIndex tested_loop = kNone;  // the loop that one arm leaves
  // Of a switch.
  CaseIndex default_case = kNone;
  Slice cases;  // of Program::case_order, each before the one that it falls into
};

struct Case {
  StepIndex begin{};
  RegionIndex wrapper = kNone;  // a block around it, for exits to its end
  CaseIndex falls_into = kNone;
  Slice literals;  // of Program::literals
};

}  // namespace whittle::optimizer
