// An analysed module: its words, what is known of each id, and its functions as steps. It never changes once made.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyse/steps.h"
#include "base/containers.h"
#include "words/instruction_view.h"

namespace whittle::optimizer {

using AnnotationIndex = Index<struct AnnotationTag, Zero::kIsNone>;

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

  Offset offset = kNone;
  AnnotationIndex annotations = kNone;  // the head of a list
  Traits traits{};
  std::uint8_t flags = 0;
  std::int16_t short_mask = 0;  // of a kGlobal: its operands' IdMask, to be sign-extended

  [[nodiscard]] bool is(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] IdMask id_mask() const { return IdMask(static_cast<std::uint32_t>(short_mask)); }
};

// A name or a decoration. That of a group is listed for each of the group's targets.
struct Annotation {
  static constexpr Word kWhole = ~Word{0};

  Offset offset = kNone;
  AnnotationIndex next = kNone;
  Word member = kWhole;  // given by OpGroupMemberDecorate
};

struct Function {
  Id id = kNone;
  Offset offset = kNone;
  StepIndex begin{};
  StepIndex end{};  // equal to `begin` if it is only declared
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
constexpr bool is_non_semantic(InstructionSet set) { return is_debug(set) || set == InstructionSet::kNonSemantic; }

struct Location {
  Offset line = kNone;   // OpLine or DebugLine
  Offset scope = kNone;  // DebugScope

  bool operator==(const Location&) const = default;
};

// An input that makes a fragment shader run once for each sample if its code reads it.
struct PerSampleInput {
  Id variable = kNone;
  Word member = Annotation::kWhole;  // of the block that the variable holds, or holds an array of

  auto operator<=>(const PerSampleInput&) const = default;
};

struct Entry {
  Offset offset = kNone;
  FunctionIndex function{};
  std::vector<Id> interface;
  std::vector<PerSampleInput> per_sample_inputs;  // those that its code names
};

struct Program {
  std::vector<Word> words;
  Table<Id, Definition> definitions;
  Table<AnnotationIndex, Annotation> annotations{1};

  std::vector<Offset> preamble;  // capabilities and extensions
  Offset memory_model = kNone;
  std::vector<std::pair<Id, InstructionSet>> sets;
  std::vector<Entry> entries;
  std::vector<Offset> execution_modes;
  std::vector<Offset> sources;   // strings, sources and the like: debug instructions other than names
  std::vector<Offset> metadata;  // OpExtInst outside functions
  std::vector<std::pair<Id, Offset>> global_lines;  // sorted by id
  std::vector<Id> pinned;                           // globals that count even if no instruction names them
  std::vector<Id> workgroup_sizes;
  std::vector<Id> exports;
  std::vector<Id> result_pointers;  // through which Modf and Frexp store

  Table<FunctionIndex, Function> functions;
  Table<StepIndex, Step> steps;
  Table<StepIndex, Location> locations;  // empty in a module without any
  Table<RegionIndex, Region> regions{1};
  Table<CaseIndex, Case> cases{1};
  std::vector<CaseIndex> case_order;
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

  [[nodiscard]] Word version() const { return words[kVersionWord]; }
  [[nodiscard]] InstructionView at(Offset offset) const { return InstructionView(&words[offset.number()]); }
  [[nodiscard]] Offset after(Offset offset) const { return offset + length_of(words[offset.number()]); }
  [[nodiscard]] std::span<const Step> steps_of(const Function& function) const {
    return steps.between(function.begin, function.end);
  }
  // These refuse an id that nothing defines.
  [[nodiscard]] const Definition& definition(Id id) const {
    if (!definitions.has(id) || definitions[id].offset == kNone) refuse_id(id, "is not defined");
    return definitions[id];
  }
  [[nodiscard]] InstructionView defining(Id id) const { return at(definition(id).offset); }
  [[nodiscard]] FunctionIndex function_index(Id id) const;
  [[nodiscard]] InstructionSet set(Id id) const;
  // Of an OpExtInst.
  [[nodiscard]] InstructionSet set_of(InstructionView instruction) const { return set(instruction.id(3)); }

  [[nodiscard]] IdMask id_mask(InstructionView instruction) const;
  // The first literal of a decoration on the whole of `id`, or 0 if it has no literals.
  [[nodiscard]] std::optional<Word> decoration(Id id, spv::Decoration wanted) const;
  [[nodiscard]] std::string name(Id id) const;
  [[nodiscard]] std::size_t memory_bytes() const;

  // Calls visit(member, words) for each decoration of `id` or its members; the words are the decoration and its
  // operands.
  template <class Visit>
  void for_each_decoration(Id id, Visit visit) const {
    for (AnnotationIndex link = definition(id).annotations; link != kNone; link = annotations[link].next) {
      const InstructionView found = at(annotations[link].offset);
      if (is_name(found.opcode())) continue;
      visit(decorates_member(found.opcode()) ? found[2] : annotations[link].member, decoration_in(found));
    }
  }

  // Calls visit(id) for each id that is an operand of a decoration of `id`.
  template <class Visit>
  void for_each_id_in_decorations(Id id, Visit visit) const {
    for (AnnotationIndex link = definition(id).annotations; link != kNone; link = annotations[link].next) {
      const InstructionView found = at(annotations[link].offset);
      if (decorates_with_ids(found.opcode())) for_each_id(found.operands().subspan(1), id_mask(found).rest(), visit);
    }
  }

  template <class Visit>
  void for_each_id_in(const Step& step, Visit visit) const {
    if (step.kind == StepKind::kAssign) visit(step.assigned());
    if (is_instruction(step.kind)) for_each_id(at(step.offset).operands(), step.mask(), visit);
  }
};

// Fills `program` as far as it gets before it throws a Refusal.
void analyse(Words words, Program& program);

}  // namespace whittle::optimizer
