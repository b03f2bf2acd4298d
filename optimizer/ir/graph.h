// What a specialization builds: types, constants and code, as nodes in one array.
//
// Code is a tree of lists. A construct is one node in its list, and owns the lists of its arms. There are no labels
// and no branches, so invalid structure cannot be expressed; the emitter makes them.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analyse/program.h"
#include "ir/node.h"

namespace whittle::optimizer {

enum class TypeKind : std::uint8_t { kOther, kBool, kInt, kFloat, kVector, kMatrix, kArray, kStruct, kPointer };

// A driver loads and stores an array part by part, in time that grows faster than their number.
inline constexpr std::uint32_t kBulkyParts = 128;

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
  bool is_bulky = false;      // is or holds an array of at least kBulkyParts
  std::uint8_t depth = 0;
  std::uint32_t length = 0;  // members; 1 for a scalar, 0 if unknown
  Value element = kNone;     // of a vector, matrix, array or pointer
  std::uint32_t slots = 0;   // how many a variable splits into; 0 if it must stay in memory
  std::uint32_t parts = 1;   // the scalars, vectors and matrices in it; saturates
  Value undef = kNone;

  [[nodiscard]] bool is_aggregate() const { return kind == TypeKind::kArray || kind == TypeKind::kStruct; }
  [[nodiscard]] bool is_composite() const { return kind >= TypeKind::kVector && kind <= TypeKind::kStruct; }
};

struct Construct {
  std::array<Value, 2> arms{};  // the first node of each list
  Value phis = kNone;           // a list; those of a case stand at its start, all others at the construct's end
  Value loop_phis = kNone;      // a list; each has the value on entry, then that on the back edge
  ExitIndex first_exit{};       // its exits are in the order of the phis' operands
  std::uint32_t exit_count = 0;
  Offset merge = kNone;  // the input's merge instruction, if any, for its control operands
  bool negated = false;  // the first arm runs if the condition is false
  bool is_default = false;
  bool is_fallen_into = false;
  Value arm_begin = kNone;  // of a guard: its arm was built from the nodes in this range
  Value arm_end = kNone;
};

struct Exit {
  Value node = kNone;
  Value target = kNone;
};

// A function of the output.
struct Body {
  Value function = kNone;
  FunctionIndex source{};
  Value head = kNone;  // the node before its code; kNone if it is only declared
  std::vector<Value> parameters;
  std::vector<Value> variables;
  Slice roots;  // of Graph::roots
};

// A node that may be live though nothing uses its result.
struct Root {
  enum Kind : std::uint8_t {
    kAlways,
    kIfRead,     // a store to a variable that only this shader can read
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
  // The value that the next node will have.
  [[nodiscard]] Value end() const { return nodes_.end_key(); }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

  // Valid until the next node is made.
  [[nodiscard]] Operands operands(Value value) const {
    return operands_.slice(nodes_[value].first_operand_, nodes_[value].count);
  }
  [[nodiscard]] Value operand(Value value, std::size_t index) const {
    return operands_[nodes_[value].first_operand_ + index];
  }
  [[nodiscard]] Word literal_operand(Value value, std::size_t index) const {
    return operands_[nodes_[value].first_operand_ + index].literal();
  }
  // Calls visit(value) for each operand that is not a literal. It must make no node.
  template <class Visit>
  [[gnu::always_inline]] void for_each_value_in(Value user, Visit visit) const {
    IdMask mask = nodes_[user].mask;
    for (const Value operand : operands(user)) {
      if (mask.is_id(0)) visit(operand);
      mask = mask.rest();
    }
  }
  void set_operand(Value value, std::size_t index, Operand operand) {
    operands_[nodes_[value].first_operand_ + index] = operand;
  }
  void set_operands(Value value, Operands operands, IdMask mask);

  // Anything that is not a type gets a TypeInfo of kind kOther.
  [[nodiscard]] const TypeInfo& info(Value type) const { return types[nodes_[type].type_index()]; }
  [[nodiscard]] const TypeInfo& info_of(Value value) const { return info(type_of(value)); }
  [[nodiscard]] Value type_of(Value value) const { return nodes_[value].type; }
  // kNone if there is no such member.
  [[nodiscard]] Value member_type(Value type, std::uint64_t index) const {
    const TypeInfo& composite = info(type);
    if (!composite.is_composite() || index >= composite.length) return kNone;
    return composite.kind == TypeKind::kStruct ? operand(type, index) : composite.element;
  }
  // Nothing unless `value` is a pointer into memory.
  [[nodiscard]] std::optional<Word> storage_class_of(Value value) const {
    return info_of(value).kind == TypeKind::kPointer ? std::optional(literal_operand(type_of(value), 0)) : std::nullopt;
  }

  Construct& construct(Value value) { return constructs[nodes_[value].construct_index()]; }
  [[nodiscard]] const Construct& construct(Value value) const { return constructs[nodes_[value].construct_index()]; }
  [[nodiscard]] std::span<const Exit> exits_of(const Construct& left) const {
    return exits.between(left.first_exit, left.first_exit + left.exit_count);
  }
  [[nodiscard]] Value target_of(Value exit) const { return exits[nodes_[exit].exit_index()].target; }
  [[nodiscard]] const Body& body_of(Value function) const { return bodies[nodes_[function].body_index()]; }
  [[nodiscard]] std::span<const Root> roots_of(const Body& body) const {
    return roots.slice(body.roots.first, body.roots.count);
  }

  // The first node from `value` on in its list that will be written. Needs liveness.
  [[nodiscard]] Value first_live(Value value) const {
    while (value != kNone &&
           (!nodes_[value].is(Node::kLive) || nodes_[value].op == kOpNothing || nodes_[value].op == kOpSameAs))
      value = nodes_[value].next;
    return value;
  }

  // Makes a node that is in no list.
  Value make(const Instruction& instruction, std::uint16_t flags) {
    const std::uint32_t first_operand = operands_.size();
    Operand* copy = operands_.extend(instruction.operands.size());
    for (const Operand each : instruction.operands) *copy++ = each;
    Node& node = *nodes_.extend(1);
    node.first_operand_ = first_operand;
    node.attach(Node::Attached::kNothing, 0);
    node.traits = instruction.traits;
    node.op = static_cast<std::uint16_t>(instruction.op);
    node.flags = flags;
    node.count = static_cast<std::uint16_t>(instruction.operands.size());
    node.mask = instruction.mask;
    node.type = instruction.type;
    node.next = kNone;
    node.parent = parent;
    node.source = instruction.source;
    node.location = location;
    return end() - 1;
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
    return {end(),
            tail,
            appended,
            roots.size(),
            static_cast<std::uint32_t>(constructs.size()),
            static_cast<std::uint32_t>(exits.size())};
  }
  void roll_back(const Checkpoint& checkpoint);

  Table<TypeIndex, TypeInfo> types{1};
  Table<ConstructIndex, Construct> constructs;
  Table<ExitIndex, Exit> exits;
  Table<BodyIndex, Body> bodies;
  std::vector<Value> metadata;  // in the order to write them
  Buffer<Root> roots{256};
  Buffer<Value> globals{256};  // each after all that it names; a forward-declared pointer is listed twice

  // Where append() puts nodes.
  Value tail = kNone;
  Value parent = kNone;
  Value location = kNone;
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
  Buffer<Node, Value> nodes_{room_};
  Buffer<Operand> operands_{2 * room_};
  // What the table holds that is not stale.
  Buffer<Bucket> available_{512};
  Buffer<Bucket> interned_{256};
  std::unique_ptr<Bucket[]> table_;
  std::uint32_t table_mask_ = 0;
  std::uint32_t spare_buckets_ = 0;  // until it is half full
  Value last_global_ = kNone;
  std::uint32_t global_operands_end_ = 0;
};

// The node that stands for each id of the input. Without recursion, no id is needed in two calls at once.
using Bindings = SparseTable<Id, Value>;

}  // namespace whittle::optimizer
