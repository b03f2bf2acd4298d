// A backward slice that ignores the order of instructions and tells no two calls of a function apart, so it can only
// be too large. Integers and booleans in it stay free, as nothing that Whittle does to them is inexact.
#include "analyse/invariance.h"

#include <utility>

namespace whittle::optimizer {

namespace {

// Something that may be needed. See the functions that make one.
using Vertex = Index<struct VertexTag, Zero::kIsNone>;
using EdgeIndex = Index<struct EdgeTag, Zero::kIsNone>;

constexpr Vertex kOutputs(1);

class Slicer {
 public:
  explicit Slicer(Program& program)
      : program_(program),
        pointers_(program.definitions.size()),
        has_floats_(program.definitions.size()),
        first_edges_(control_of(program.regions.end_key()).number()),
        is_needed_(first_edges_.size()) {}

  void run() {
    find_float_types();
    for (const Function& function : program_.functions) link(function);
    follow_edges();
    for (Function& function : program_.functions) mark(function);
    for (RegionIndex region(1); program_.regions.has(region); ++region)
      program_.regions[region].is_verbatim = is_needed_[control_of(region)] != 0;
    for (Id id(1); program_.definitions.has(id); ++id) {
      if (is_needed_[value_of(id)] != 0 && is_variable(opcode_of(id)) && has_floats(id)) make_verbatim(id);
    }
  }

 private:
  struct Pointer {
    Id root = kNone;  // kNone if it is its own
    bool misses_invariant_members = false;
  };

  struct Edge {
    Vertex needed = kNone;
    EdgeIndex next = kNone;
  };

  // A result, what a variable or parameter points to, or what a function returns.
  static Vertex value_of(Id id) { return Vertex(3 * id.number()); }
  // What is stored through a variable or parameter.
  static Vertex writes_to(Id root) { return value_of(root) + 1; }
  // Whether a function, or a region of one, runs.
  static Vertex control_of(const Function& function) { return value_of(function.id) + 2; }
  [[nodiscard]] Vertex control_of(RegionIndex region) const {
    return value_of(program_.definitions.end_key()) + region.number();
  }

  void need(Vertex user, Vertex needed) { first_edges_[user] = edges_.add(Edge{needed, first_edges_[user]}); }
  // Using a pointer may read what it points to.
  void need_operand(Vertex user, Id operand) {
    need(user, value_of(operand));
    if (root_of(operand) != operand) need(user, value_of(root_of(operand)));
  }

  [[nodiscard]] Word opcode_of(Id id) const {
    const Offset offset = program_.definitions[id].offset;
    return offset != kNone ? program_.at(offset).opcode() : Word{spv::OpNop};
  }
  // Refuses an id that nothing defines.
  [[nodiscard]] Id root_of(Id pointer) const {
    static_cast<void>(program_.definition(pointer));
    return pointers_[pointer].root != kNone ? pointers_[pointer].root : pointer;
  }
  [[nodiscard]] bool is_pointer(Id id) const {
    const Id type = program_.defining(id).type();
    return program_.definitions.has(type) &&
           (opcode_of(type) == spv::OpTypePointer || opcode_of(type) == spv::OpTypeUntypedPointerKHR);
  }
  [[nodiscard]] bool has_floats(Id id) const {
    const Id type = program_.defining(id).type();
    return has_floats_.has(type) && has_floats_[type] != 0;
  }

  void find_float_types() {
    const Offset end = program_.functions.empty() ? Offset(kSpirvHeaderWords) : program_.functions.front().offset;
    for (Offset offset(kSpirvHeaderWords); offset < end; offset = program_.after(offset)) {
      const InstructionView type = program_.at(offset);
      if (!type.layout().is_type || type.result() == kNone || type.opcode() == spv::OpTypeImage) continue;
      bool found = type.opcode() == spv::OpTypeFloat;
      for_each_id(type.operands(), program_.id_mask(type),
                  [&](Id part) { found |= has_floats_.has(part) && has_floats_[part] != 0; });
      has_floats_[type.result()] = found ? 1 : 0;
    }
  }

  struct Block {
    Id type;
    std::size_t array_depth = 0;  // around it
  };

  [[nodiscard]] Block block_of(Id variable) const {
    const InstructionView pointer = program_.defining(program_.defining(variable).type());
    Block block{pointer.opcode() == spv::OpTypePointer ? pointer.id(3) : variable};
    for (; program_.defining(block.type).opcode() == spv::OpTypeArray; ++block.array_depth)
      block.type = program_.defining(block.type).id(2);
    return block;
  }

  // With Annotation::kWhole, whether any part is.
  [[nodiscard]] bool is_invariant(Id id, Word member) const {
    bool found = false;
    program_.for_each_decoration(id, [&](Word decorated, Words decoration) {
      found |= decoration[0] == spv::DecorationInvariant &&
               (member == Annotation::kWhole || decorated == Annotation::kWhole || decorated == member);
    });
    return found;
  }

  [[nodiscard]] bool has_invariant_output(Id id, Word member) const {
    return is_variable(opcode_of(id)) && program_.defining(id)[3] == spv::StorageClassOutput &&
           (is_invariant(id, Annotation::kWhole) || is_invariant(block_of(id).type, member));
  }

  void link_chain(InstructionView chain) {
    const Id base = chain.id(3);
    const Words indices = chain.operands().subspan(1);
    Pointer pointer{root_of(base), pointers_[base].misses_invariant_members};
    if (pointer.root != base) need(value_of(chain.result()), value_of(base));
    for (const Word index : indices) need_operand(value_of(chain.result()), Id(index));
    if (has_invariant_output(base, Annotation::kWhole) && block_of(base).array_depth < indices.size()) {
      const InstructionView member = program_.defining(Id(indices[block_of(base).array_depth]));
      pointer.misses_invariant_members = member.opcode() == spv::OpConstant && !has_invariant_output(base, member[3]);
    }
    pointers_[chain.result()] = pointer;
  }

  // Calls link_writer(vertex) for each vertex that a write through `pointer` may matter to.
  template <class LinkWriter>
  void link_write(Id pointer, LinkWriter link_writer) {
    const Id root = root_of(pointer);
    const bool is_known = is_variable(opcode_of(root)) || opcode_of(root) == spv::OpFunctionParameter;
    const bool is_seed =
        !is_known || (!pointers_[pointer].misses_invariant_members && has_invariant_output(root, Annotation::kWhole));
    const Vertex writer = is_seed ? kOutputs : writes_to(root);
    need(value_of(root), writer);
    if (root != pointer) need(writer, value_of(pointer));
    link_writer(writer);
  }

  void link_call(const Step& step, Vertex control) {
    const InstructionView call = program_.at(step.offset);
    const Function& callee = program_.functions[step.callee()];
    need(value_of(call.result()), value_of(callee.id));
    need(control_of(callee), control);
    for (std::size_t i = 0; i < callee.parameters.size(); ++i) {
      const Id parameter = callee.parameters[i];
      const Id argument = call.id(4 + i);
      need_operand(value_of(parameter), argument);
      if (is_pointer(argument)) link_write(argument, [&](Vertex writer) { need(writer, writes_to(parameter)); });
    }
  }

  void link_instruction(const Step& step, Vertex control) {
    const InstructionView source = program_.at(step.offset);
    if (step.kind == StepKind::kAccessChain && is_typed_chain(source.opcode())) return link_chain(source);
    if (step.kind == StepKind::kCall) return link_call(step, control);
    if (source.result() != kNone)
      program_.for_each_id_in(step, [&](Id operand) { need_operand(value_of(source.result()), operand); });
    const bool is_store = step.kind == StepKind::kStore || step.kind == StepKind::kCopyMemory;
    if (!is_store && step.kind != StepKind::kEffect) return;
    program_.for_each_id_in(step, [&](Id target) {
      if (is_store ? target != source.id(1) : !is_pointer(target)) return;
      link_write(target, [&](Vertex writer) {
        need(writer, control);
        if (source.result() != kNone) return need(writer, value_of(source.result()));
        program_.for_each_id_in(step, [&](Id operand) { operand != target ? need_operand(writer, operand) : void(); });
      });
    });
  }

  void link(const Function& function) {
    std::vector<RegionIndex> open;
    for (StepIndex index = function.begin; index < function.end; ++index) {
      while (!open.empty() && program_.regions[open.back()].end <= index) open.pop_back();
      const Vertex control = open.empty() ? control_of(function) : control_of(open.back());
      const Step& step = program_.steps[index];
      switch (step.kind) {
        case StepKind::kIf:
        case StepKind::kSwitch:
          need_operand(control_of(step.region()), program_.at(step.offset).id(1));
          [[fallthrough]];
        case StepKind::kLoop:
          need(control_of(step.region()), control);
          open.push_back(step.region());
          break;
        case StepKind::kAssign:
          need_operand(value_of(step.slot_id()), step.assigned());
          need(value_of(step.slot_id()), control);
          break;
        case StepKind::kReturn:
          program_.for_each_id_in(step, [&](Id returned) { need_operand(value_of(function.id), returned); });
          need(value_of(function.id), control);
          [[fallthrough]];
        case StepKind::kExit:
          // It may decide whether anything that follows it runs.
          need(control_of(function), control);
          break;
        default:
          if (is_instruction(step.kind) && step.kind != StepKind::kDebug) link_instruction(step, control);
          break;
      }
    }
  }

  void follow_edges() {
    for (std::vector<Vertex> work{kOutputs}; !work.empty();) {
      EdgeIndex edge = first_edges_[work.back()];
      work.pop_back();
      for (; edge != kNone; edge = edges_[edge].next) {
        if (std::exchange(is_needed_[edges_[edge].needed], 1) == 0) work.push_back(edges_[edge].needed);
      }
    }
  }

  Traits make_verbatim(Id id) {
    return program_.definitions[id].traits = program_.definitions[id].traits | Traits::kVerbatim;
  }

  void mark(Function& function) {
    for (StepIndex index = function.begin; index < function.end; ++index) {
      Step& step = program_.steps[index];
      if (step.kind != StepKind::kPure) continue;
      const Id result = program_.at(step.offset).result();
      if (is_needed_[value_of(result)] == 0) continue;
      bool touches_floats = has_floats(result);
      program_.for_each_id_in(step, [&](Id operand) { touches_floats |= has_floats(operand); });
      if (!touches_floats) continue;
      step.traits = make_verbatim(result);
      function.inlinable = false;
    }
  }

  Program& program_;
  Table<Id, Pointer> pointers_;
  Table<Id, std::uint8_t> has_floats_;  // of a type; a pointer type has those of its pointee
  Table<Vertex, EdgeIndex> first_edges_;
  Table<EdgeIndex, Edge> edges_{1};
  Table<Vertex, std::uint8_t> is_needed_;
};

}  // namespace

void mark_invariant_code(Program& program) {
  if (program.has_invariant) Slicer(program).run();
}

}  // namespace whittle::optimizer
