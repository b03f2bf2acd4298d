// An analysed module: its words, and each function as a tree of regions, stored flat and in order.
//
// There are no labels. An exit names the region that it leaves, and a region knows where it ends, so an arm that is
// not taken is skipped in one step. Values cross the end of a region through slots: each OpPhi is one, assigned on
// the way to it, and so is each value that is used outside the arm that defines it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyse/decorations.h"
#include "words/grammar.h"

namespace whittle {

using Offset = std::uint32_t;  // into Program::words; 0 for none
using StepIndex = std::uint32_t;
using RegionIndex = std::uint32_t;  // 0 for none
using FunctionIndex = std::uint32_t;

struct Definition {
  enum Flag : std::uint8_t {
    kVolatile = 1U << 0U,  // or Coherent
    kBufferBlock = 1U << 1U,
    kPerSample = 1U << 2U,  // reading it, or a member of it, makes a fragment shader run for each sample
    kForwardDeclared = 1U << 3U,
    kLinked = 1U << 4U,
    kChangingInput = 1U << 5U,  // a built-in whose value may change while the shader runs
    kInFunction = 1U << 6U,
    // A type, constant, variable or the like outside functions. It names only earlier ones, and forward pointers.
    kGlobal = 1U << 7U,
  };

  Offset offset = 0;
  std::uint32_t annotations = 0;  // the head of a list in Program::annotations
  Traits traits{};
  std::uint8_t flags = 0;
  std::int16_t short_mask = 0;  // of a kGlobal: its operands' IdMask, to be sign-extended

  [[nodiscard]] IdMask id_mask() const { return static_cast<IdMask>(short_mask); }
};

// A name or a decoration. That of a group is listed for each of the group's targets.
struct Annotation {
  static constexpr Word kWhole = ~Word{0};

  Offset offset = 0;
  std::uint32_t next = 0;
  Word member = kWhole;  // given by OpGroupMemberDecorate
};

enum class StepKind : std::uint8_t {
  // Instructions. `a` is the operands' IdMask.
  kPure,       // a function of its operands alone
  kRemovable,  // without effects, but depends on memory or on which invocations are active
  kEffect,
  kCopy,
  kAccessChain,
  kLoad,
  kStore,
  kCopyMemory,
  kInitialize,  // an OpVariable with an initializer
  kCall,        // `b` is the callee
  kReturn,
  kAbort,  // any other instruction that ends the invocation
  kDebug,  // DebugDeclare, DebugValue or DebugFunctionDefinition
  // Slots. `a` is the id that names the slot.
  kPhi,
  kAssign,  // `b` is the id of the value for the phi
  kReload,  // takes up a value whose arm has ended
  // Structure. `a` is the region.
  kIf,      // then... kArmEnd else... kArmEnd
  kSwitch,  // each case... kArmEnd
  kLoop,    // body... kArmEnd(wrapper) continuation... kArmEnd
  kBlock,   // ... kArmEnd
  kArmEnd,
  kExit,
  kEmpty,  // stands for a block without other steps, in traces
};

struct Step {
  Offset offset = 0;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  StepKind kind = StepKind::kEmpty;
  std::uint8_t head = 0;  // as in grammar::Opcode
  Traits traits{};
  bool escapes = false;  // a kReload needs the result
};

struct Region {
  StepIndex middle = 0;  // where an if's second arm, or a case, starts
  StepIndex end = 0;
  Offset merge = 0;             // its OpSelectionMerge or OpLoopMerge
  RegionIndex wrapper = 0;      // a block around an if, a case or a loop's body, for exits to its end
  RegionIndex tested_loop = 0;  // of an if: the loop that one arm leaves
  RegionIndex next = 0;         // of a case: the one that it falls into
  RegionIndex default_case = 0;
  // Of a switch: its cases in Program::cases, each before the one that it falls into.
  // Of a case: the words of its values in Program::literals.
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

struct Function {
  Id id = 0;
  Offset offset = 0;
  StepIndex begin = 0;
  StepIndex end = 0;  // equal to `begin` if it is only declared
  std::vector<Id> parameters;
  std::uint32_t call_sites = 0;
  std::uint32_t expanded_steps = 0;  // with every call expanded, and without debug information; saturates
  std::uint32_t nesting = 0;
  bool inlinable = true;
  bool is_entry = false;
};

enum class InstructionSet : std::uint8_t { kGlsl, kAmd, kShaderDebug, kOpenClDebug, kNonSemantic };

constexpr bool is_debug(InstructionSet set) {
  return set == InstructionSet::kShaderDebug || set == InstructionSet::kOpenClDebug;
}

struct Location {
  Offset line = 0;   // OpLine or DebugLine
  Offset scope = 0;  // DebugScope

  bool operator==(const Location&) const = default;
};

// An input that makes a fragment shader run once for each sample if its code reads it.
struct PerSampleInput {
  Id variable = 0;
  Word member = Annotation::kWhole;  // of the block that the variable holds, or holds an array of

  auto operator<=>(const PerSampleInput&) const = default;
};

struct Entry {
  Offset offset = 0;
  FunctionIndex function = 0;
  std::vector<Id> interface;
  std::vector<PerSampleInput> per_sample_inputs;  // those that its code names
};

// An instruction whose length and opcode have been checked.
class InstructionView {
 public:
  explicit InstructionView(const Word* words) : words_(words) {}

  [[nodiscard]] Word opcode() const { return opcode_of(words_[0]); }
  [[nodiscard]] Words words() const { return {words_, length_of(words_[0])}; }
  [[nodiscard]] const grammar::Opcode& layout() const { return grammar::find(opcode()); }
  [[nodiscard]] Id type() const { return layout().head == 3 ? words_[1] : 0; }
  [[nodiscard]] Id result() const { return layout().head >= 2 ? words_[layout().head - 1] : 0; }
  [[nodiscard]] Words operands() const { return words().subspan(layout().head); }
  Word operator[](std::size_t index) const { return words_[index]; }

 private:
  const Word* words_;
};

constexpr bool is_name(Word opcode) { return opcode == spv::OpName || opcode == spv::OpMemberName; }
constexpr bool decorates_member(Word opcode) {
  return opcode == spv::OpMemberDecorate || opcode == spv::OpMemberDecorateString ||
         opcode == newer::OpMemberDecorateIdEXT;
}
constexpr bool decorates_with_ids(Word opcode) {
  return opcode == spv::OpDecorateId || opcode == newer::OpMemberDecorateIdEXT;
}
// The decoration and its operands.
inline Words decoration_in(InstructionView annotation) {
  return annotation.words().subspan(decorates_member(annotation.opcode()) ? 3 : 2);
}

// 0 if the variable has none.
inline Id initializer_of(InstructionView variable) {
  const std::size_t position = variable.opcode() == spv::OpVariable ? 4 : 5;
  return variable.words().size() > position ? variable[position] : 0;
}

struct Program {
  std::vector<Word> words;
  std::vector<Definition> definitions;  // by id
  std::vector<Annotation> annotations{1};

  std::vector<Offset> preamble;  // capabilities and extensions
  Offset memory_model = 0;
  std::vector<std::pair<Id, InstructionSet>> sets;
  std::vector<Entry> entries;
  std::vector<Offset> execution_modes;
  std::vector<Offset> sources;   // strings, sources and the like: debug instructions other than names
  std::vector<Offset> metadata;  // OpExtInst outside functions
  std::vector<std::pair<Id, Offset>> global_lines;  // sorted by id
  std::vector<Id> pinned;                           // globals that count even if no instruction names them
  std::vector<Id> workgroup_sizes;
  std::vector<Id> exports;

  std::vector<Function> functions;
  std::vector<Step> steps;
  std::vector<Location> locations;  // by step; empty in a module without any
  std::vector<Region> regions{1};
  std::vector<RegionIndex> cases;
  std::vector<Word> literals;

  std::vector<EntryPoint> entry_points;  // parallel to `entries`
  std::vector<SpecConstant> constants;

  bool has_int8 = false;
  bool has_int16 = false;
  bool has_float16 = false;
  bool has_aliased_workgroup_memory = false;
  bool has_volatile = false;  // or Coherent
  bool has_volatile_members = false;
  bool has_invariant = false;
  bool has_id_decorations = false;
  bool has_locations = false;
  bool has_data_spec_constants = false;
  DecorationRules decoration_rules;

  [[nodiscard]] Word version() const { return words[1]; }
  [[nodiscard]] InstructionView at(Offset offset) const { return InstructionView(&words[offset]); }
  // These refuse an id that nothing defines.
  [[nodiscard]] const Definition& definition(Id id) const {
    if (id >= definitions.size() || definitions[id].offset == 0) refuse_id(id, "is not defined");
    return definitions[id];
  }
  [[nodiscard]] InstructionView defining(Id id) const { return at(definition(id).offset); }
  [[nodiscard]] FunctionIndex function_index(Id id) const;
  [[nodiscard]] InstructionSet set(Id id) const;

  [[nodiscard]] IdMask id_mask(InstructionView instruction) const;
  // The first literal of a decoration on the whole of `id`, or 0 if it has no literals.
  [[nodiscard]] std::optional<Word> decoration(Id id, spv::Decoration wanted) const;
  [[nodiscard]] std::string name(Id id) const;
  [[nodiscard]] std::size_t memory_bytes() const;

  // Calls visit(member, words) for each decoration of `id` or its members; the words are the decoration and its
  // operands.
  template <class Visit>
  void for_each_decoration(Id id, Visit visit) const {
    for (std::uint32_t link = definition(id).annotations; link != 0; link = annotations[link].next) {
      const InstructionView found = at(annotations[link].offset);
      if (is_name(found.opcode())) continue;
      visit(decorates_member(found.opcode()) ? found[2] : annotations[link].member, decoration_in(found));
    }
  }

  // Calls visit(id) for each id that is an operand of a decoration of `id`.
  template <class Visit>
  void for_each_id_in_decorations(Id id, Visit visit) const {
    for (std::uint32_t link = definition(id).annotations; link != 0; link = annotations[link].next) {
      const InstructionView found = at(annotations[link].offset);
      if (!decorates_with_ids(found.opcode())) continue;
      const IdMask mask = id_mask(found);
      for (std::size_t i = 1; i < found.operands().size(); ++i) {
        if (is_id(mask, i)) visit(found.operands()[i]);
      }
    }
  }

  // Calls visit(id, position) for each id among the operands of a step.
  template <class Visit>
  void for_each_id(const Step& step, Visit visit) const {
    if (step.kind == StepKind::kAssign) visit(step.b, std::size_t{0});
    if (step.kind > StepKind::kDebug) return;
    const Words operands = at(step.offset).operands();
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (is_id(step.a, i)) visit(operands[i], i);
    }
  }
};

// Fills `program` as far as it gets before it throws a Refusal.
void analyse(Words words, Program& program);

}  // namespace whittle
