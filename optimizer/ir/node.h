// One node of a graph: a type, a constant, an instruction or a construct.
#pragma once

#include <array>
#include <vector>

#include "analyse/steps.h"

namespace whittle::optimizer {

using Value = Index<struct ValueTag, Zero::kIsNone>;  // a node
using TypeIndex = Index<struct TypeTag, Zero::kIsNone>;
using ConstructIndex = Index<struct ConstructTag, Zero::kIsFirst>;
using ExitIndex = Index<struct ExitTag, Zero::kIsFirst>;
using BodyIndex = Index<struct BodyTag, Zero::kIsFirst>;
using SlotIndex = Index<struct SlotTag, Zero::kIsNone>;  // see specialize/slots.h

// A value or a literal word; the node's IdMask says which. Most are values, so only a literal has to be asked for.
class Operand {
 public:
  Operand() = default;
  constexpr Operand(Value value) : word_(value.number()) {}
  constexpr Operand(None) : word_(0) {}
  friend constexpr Operand literal(Word word);

  constexpr operator Value() const { return Value(word_); }
  [[nodiscard]] constexpr Word literal() const { return word_; }

  friend constexpr bool operator==(Operand, Operand) = default;
  friend constexpr bool operator==(Operand operand, Value value) { return operand.word_ == value.number(); }
  friend constexpr bool operator==(Operand operand, None) { return operand.word_ == 0; }

 private:
  Word word_;
};

constexpr Operand literal(Word word) {
  Operand operand{};
  operand.word_ = word;
  return operand;
}

using Operands = std::span<const Operand>;

template <class... Each>
constexpr std::array<Operand, sizeof...(Each)> operand_list(Each... each) {
  return {Operand(each)...};
}

// An instruction's operands, with value_of(id) in the place of each id.
template <class ValueOf>
std::vector<Operand> translate(Words words, IdMask mask, ValueOf value_of) {
  std::vector<Operand> operands(words.size());
  for (std::size_t i = 0; i < words.size(); ++i)
    operands[i] = mask.is_id(i) ? Operand(value_of(Id(words[i]))) : literal(words[i]);
  return operands;
}

// A literal of one or two words.
constexpr std::uint64_t number_of(Operands words) {
  return words.size() > 1 ? words[0].literal() | std::uint64_t{words[1].literal()} << 32U : words[0].literal();
}

// Nodes that are not SPIR-V instructions.
enum : std::uint16_t {
  kOpNothing = 0xFF00,  // what is left of a construct or an exit that turned out to be needless
  kOpIf,                // both arms run to their end
  kOpGuard,             // one arm, which never does
  kOpBlock,             // becomes a switch with one case
  kOpLoopBody,          // a block that ends at its loop's continue target
  kOpSwitch,            // its arm is a list of cases
  kOpCase,              // the operands are its literals
  kOpLoop,              // the end of its arm is the back edge
  kOpExit,              // leaves a block, a loop's body, a switch or a loop
  kOpSameAs,            // a phi that turned out to equal its first operand
  kOpSlotPointer,       // points into a variable that lives in slots: see specialize/memory.h
  kOpLocation,          // the operands are a line and a scope instruction, or none
};

constexpr bool is_spirv(std::uint16_t op) { return op < kOpNothing; }

// A node to be made. `operands` must not point into the graph.
struct Instruction {
  Word op = 0;
  Value type = kNone;
  Operands operands;
  IdMask mask = kAllIds;
  Traits traits{};
  Id source = kNone;
};

class Node {
 public:
  enum Flag : std::uint16_t {
    kHasResult = 1U << 0U,
    kGlobal = 1U << 1U,     // stands outside the tree, and is valid everywhere
    kConstant = 1U << 2U,   // its value is known
    kAvailable = 1U << 3U,  // in the table of shared values, and dominates the end of the tree
    kLive = 1U << 4U,
    kReadOnly = 1U << 5U,  // of a pointer
    kVolatile = 1U << 6U,  // of a pointer
    kForwardDeclared = 1U << 7U,
    kMetadata = 1U << 8U,      // a non-semantic instruction outside functions
    kSourcePhi = 1U << 9U,     // of a phi: the input has one of this type, so it is legal
    kUnshareable = 1U << 10U,  // of a variable: only this shader's own code can read it
    kTerminates = 1U << 11U,
    kIndexedDynamically = 1U << 12U,  // of a kOpSlotPointer: its indices are into an array, and not all known
    kMayRepeat = 1U << 13U,           // of the head of a function that a loop may call
    kOneSlot = 1U << 14U,             // of a kOpSlotPointer: it points to the whole of one slot
  };

  [[nodiscard]] bool is(Flag flag) const { return (flags & flag) != 0; }

  // A node has at most one attachment, and knows of which kind.
  void attach(TypeIndex index) { attach(Attached::kType, index.number()); }
  void attach(ConstructIndex index) { attach(Attached::kConstruct, index.number()); }
  void attach(ExitIndex index) { attach(Attached::kExit, index.number()); }
  void attach(BodyIndex index) { attach(Attached::kBody, index.number()); }
  void attach(SlotIndex first) { attach(Attached::kSlot, first.number()); }
  void point_into(Value variable) { attach(Attached::kVariable, variable.number()); }

  [[nodiscard]] bool is_type() const { return attached_ == Attached::kType; }
  [[nodiscard]] bool has_construct() const { return attached_ == Attached::kConstruct; }
  [[nodiscard]] bool has_exit() const { return attached_ == Attached::kExit; }
  // These two give kNone for any other node. A pointer may not know its variable; a variable points into itself.
  [[nodiscard]] TypeIndex type_index() const { return is_type() ? TypeIndex(attachment_) : kNone; }
  [[nodiscard]] Value variable() const { return attached_ == Attached::kVariable ? Value(attachment_) : kNone; }
  // These are only for the nodes that have one.
  [[nodiscard]] ConstructIndex construct_index() const { return attachment<ConstructIndex>(Attached::kConstruct); }
  [[nodiscard]] ExitIndex exit_index() const { return attachment<ExitIndex>(Attached::kExit); }
  [[nodiscard]] BodyIndex body_index() const { return attachment<BodyIndex>(Attached::kBody); }
  [[nodiscard]] SlotIndex first_slot() const { return attachment<SlotIndex>(Attached::kSlot); }

 private:
  friend class Graph;

  enum class Attached : std::uint8_t { kNothing, kType, kConstruct, kExit, kBody, kSlot, kVariable };

  void attach(Attached kind, std::uint32_t number) {
    attached_ = kind;
    attachment_ = number;
  }
  template <class T>
  [[nodiscard]] T attachment([[maybe_unused]] Attached kind) const {
    assert(attached_ == kind);
    return T(attachment_);
  }

  // In this order, a node takes 40 bytes.
  std::uint32_t first_operand_;
  std::uint32_t attachment_;
  Attached attached_;

 public:
  Traits traits;
  std::uint16_t op;
  std::uint16_t flags;
  std::uint16_t count;  // of operands
  IdMask mask;
  Value type;
  Value next;    // in its list
  Value parent;  // the construct that decides whether it runs
  Id source;     // the id in the input that it stands for, whose names and decorations it gets
  Value location;
};

}  // namespace whittle::optimizer
