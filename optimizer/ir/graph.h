// What a specialization builds: types, constants and code, as nodes in one array.
//
// Code is a tree of lists. A construct is one node in its list, and owns the lists of its arms. There are no labels
// and no branches, so invalid structure cannot be expressed; the emitter makes them.
#pragma once

#include <array>
#include <vector>

#include "analyse/program.h"
#include "ir/containers.h"

namespace whittle {

using Value = std::uint32_t;  // a node's index; 0 for none
using Values = std::span<const Value>;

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
  kOpExit,              // `link` indexes Graph::exits
  kOpSameAs,            // a phi that turned out to equal its first operand
  kOpSlotPointer,       // points into a variable that lives in slots: see Variables
  kOpLocation,          // the operands are a line and a scope instruction, or 0
};

struct Node {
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
    kUnshareable = 1U << 10U,  // of a variable: nothing outside the invocation can read it
    kTerminates = 1U << 11U,
    kIndexedDynamically = 1U << 12U,  // of a kOpSlotPointer: its operands index into the array that is its type
    kMayRepeat = 1U << 13U,           // of the head of a function that a loop may call
    kOneSlot = 1U << 14U,             // of a kOpSlotPointer: it points to the whole of one slot
  };

  std::uint16_t op;
  std::uint16_t flags;
  std::uint16_t count;  // of operands
  Traits traits;
  Value type;
  std::uint32_t first;  // in the operand pool
  IdMask mask;
  Value next;    // in its list
  Value parent;  // the construct that decides whether it runs
  Id source;     // whose names and decorations it gets
  // A type's TypeInfo, a construct's Construct, a function's Body, or the variable that a pointer points into.
  std::uint32_t link;
  Value location;

  [[nodiscard]] bool is(Flag flag) const { return (flags & flag) != 0; }
};

// A node to be made. `operands` must not point into the graph.
struct Instruction {
  Word op = 0;
  Value type = 0;
  Words operands;
  IdMask mask = kAllIds;
  Traits traits{};
  Id source = 0;
};

enum class TypeKind : std::uint8_t { kOther, kBool, kInt, kFloat, kVector, kMatrix, kArray, kStruct, kPointer };

struct TypeInfo {
  TypeKind kind = TypeKind::kOther;
  TypeKind scalar_kind = TypeKind::kOther;  // of a scalar or a vector
  std::uint8_t bits = 0;                    // likewise
  bool is_signed = false;
  bool mergeable = false;     // a phi may have this type
  bool storage_only = false;  // holds 8- or 16-bit numbers that may only be moved and converted
  bool has_floats = false;    // a float of any encoding, or a vector or matrix of them
  bool is_handle = false;     // an image, a sampler or both, which must be made in the block that uses it
  bool may_change = false;    // has a member, at any depth, that is volatile or a built-in that changes
  std::uint8_t depth = 0;
  std::uint32_t length = 0;  // members; 1 for a scalar, 0 if unknown
  Value element = 0;         // of a vector, matrix, array or pointer
  std::uint32_t slots = 0;   // how many a variable splits into; 0 if it must stay in memory
  Value undef = 0;

  [[nodiscard]] bool is_aggregate() const { return kind == TypeKind::kArray || kind == TypeKind::kStruct; }
  [[nodiscard]] bool is_composite() const { return kind >= TypeKind::kVector && kind <= TypeKind::kStruct; }
};

struct Construct {
  std::array<Value, 2> arms{};   // the first node of each list
  Value phis = 0;                // a list; those of a case stand at its start, all others at the construct's end
  Value loop_phis = 0;           // a list; each has the value on entry, then that on the back edge
  std::uint32_t first_exit = 0;  // in Graph::exits, in the order of the phis' operands
  std::uint32_t exit_count = 0;
  Offset merge = 0;      // the input's merge instruction, for its control operands
  bool negated = false;  // the first arm runs if the condition is false
  bool is_default = false;
  bool is_fallen_into = false;
  Value arm_begin = 0;  // of a guard: its arm was built from the nodes in this range
  Value arm_end = 0;
};

struct Exit {
  Value node = 0;
  Value target = 0;
};

// A function of the output.
struct Body {
  Value function = 0;
  FunctionIndex source = 0;
  Value head = 0;  // the node before its code; 0 if it is only declared
  std::vector<Value> parameters;
  std::vector<Value> variables;
  std::uint32_t first_root = 0;  // in Graph::roots
  std::uint32_t end_root = 0;
};

// A node that may be live though nothing uses its result.
struct Root {
  enum Kind : std::uint8_t {
    kAlways,
    kIfRead,     // a store to a variable that only this invocation can read
    kIfPossible  // debug information, kept if all that it describes is
  };

  Value node;
  Kind kind;
};

class Graph {
 public:
  // Sets aside room for a module of this many words, up to a limit.
  explicit Graph(std::size_t words);

  Node& operator[](Value value) { return nodes_[value]; }
  const Node& operator[](Value value) const { return nodes_[value]; }
  [[nodiscard]] Value size() const { return nodes_.size(); }

  // Valid until the next node is made.
  [[nodiscard]] std::span<Word> operands(Value value) const {
    return operands_.slice(nodes_[value].first, nodes_[value].count);
  }
  [[nodiscard]] Word operand(Value value, std::size_t index) const { return operands_[nodes_[value].first + index]; }
  void set_operands(Value value, Words operands, IdMask mask);

  // Anything that is not a type gets a TypeInfo of kind kOther.
  [[nodiscard]] const TypeInfo& info(Value type) const {
    return types[nodes_[type].type == kIsType ? nodes_[type].link : 0];
  }
  [[nodiscard]] const TypeInfo& info_of(Value value) const { return info(type_of(value)); }
  [[nodiscard]] Value type_of(Value value) const { return nodes_[value].type; }
  // 0 if there is no such member.
  [[nodiscard]] Value member_type(Value type, std::uint64_t index) const {
    const TypeInfo& composite = info(type);
    if (!composite.is_composite() || index >= composite.length) return 0;
    return composite.kind == TypeKind::kStruct ? operand(type, index) : composite.element;
  }
  Construct& construct(Value value) { return constructs[nodes_[value].link]; }
  [[nodiscard]] const Construct& construct(Value value) const { return constructs[nodes_[value].link]; }

  // Makes a node that is in no list.
  Value make(const Instruction& instruction, std::uint16_t flags) {
    const std::uint32_t first = operands_.size();
    Word* copy = operands_.extend(instruction.operands.size());
    for (const Word word : instruction.operands) *copy++ = word;
    nodes_.push({.op = static_cast<std::uint16_t>(instruction.op),
                 .flags = flags,
                 .count = static_cast<std::uint16_t>(instruction.operands.size()),
                 .traits = instruction.traits,
                 .type = instruction.type,
                 .first = first,
                 .mask = instruction.mask,
                 .next = 0,
                 .parent = parent,
                 .source = instruction.source,
                 .link = 0,
                 .location = location});
    return nodes_.size() - 1;
  }

  Value append_unrooted(const Instruction& instruction, std::uint16_t flags = Node::kHasResult) {
    const Value value = make(instruction, flags);
    nodes_[tail].next = value;
    tail = value;
    ++appended;
    return value;
  }

  // Debug information does not count as code, so that it changes no decision about size.
  void append_debug(const Instruction& instruction) {
    roots.push({append_unrooted(instruction), Root::kIfPossible});
    --appended;
  }

  Value append_effect(const Instruction& instruction, std::uint16_t flags) {
    roots.push({append_unrooted(instruction, flags), Root::kAlways});
    return tail;
  }

  // For an instruction that is needed only if its result is.
  Value append(const Instruction& instruction, std::uint16_t flags = Node::kHasResult) {
    const Value value = append_unrooted(instruction, flags);
    if (everything_is_a_root) [[unlikely]]
      roots.push({value, Root::kAlways});
    return value;
  }

  // Appends a pure instruction, unless an equal one is available.
  Value share(const Instruction& instruction);
  // Ends the availability of the shared values from `first` on.
  void forget_from(Value first);

  // Makes a node that stands outside the tree and outlives any rollback.
  Value make_global(const Instruction& instruction, std::uint16_t flags = Node::kHasResult);
  // Likewise, and lists it in `globals`.
  Value declare(const Instruction& instruction, std::uint16_t flags = Node::kHasResult);
  // Likewise, unless an equal one exists.
  Value intern(const Instruction& instruction, std::uint16_t flags = Node::kHasResult);

  struct Checkpoint {
    Value nodes;
    Value tail;
    std::uint32_t appended;
    std::uint32_t roots;
    std::uint32_t constructs;
    std::uint32_t exits;
  };
  [[nodiscard]] Checkpoint checkpoint() const {
    return {size(),
            tail,
            appended,
            roots.size(),
            static_cast<std::uint32_t>(constructs.size()),
            static_cast<std::uint32_t>(exits.size())};
  }
  void roll_back(const Checkpoint& checkpoint);

  // Stands in a type's `type` field. Node 1 exists for this purpose alone.
  static constexpr Value kIsType = 1;

  std::vector<TypeInfo> types{1};
  std::vector<Construct> constructs{1};
  std::vector<Exit> exits;
  std::vector<Body> bodies;
  std::vector<Value> metadata;  // in the order to write them
  Buffer<Root> roots{256};
  Buffer<Value> globals{256};  // each after all that it names; a forward-declared pointer is listed twice

  // Where append() puts nodes.
  Value tail = 0;
  Value parent = 0;
  Value location = 0;
  bool everything_is_a_root = false;
  std::uint32_t appended = 0;  // how many nodes the tree has

 private:
  struct Bucket {
    std::uint32_t hash;
    Value value;
  };

  Bucket& find_bucket(const Instruction& instruction);
  void make_table(std::size_t size);
  void grow_table();

  std::uint32_t room_;
  Buffer<Node> nodes_{room_};
  Buffer<Word> operands_{2 * room_};
  // What the table holds that is not stale.
  Buffer<Bucket> available_{512};
  Buffer<Bucket> interned_{256};
  std::unique_ptr<Bucket[]> table_;
  std::uint32_t table_mask_ = 0;
  std::uint32_t spare_buckets_ = 0;  // until it is half full
  Value last_global_ = 0;
  std::uint32_t global_operands_end_ = 0;
};

}  // namespace whittle
