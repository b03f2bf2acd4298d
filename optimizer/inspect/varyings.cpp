#include "inspect/varyings.h"

namespace whittle::optimizer {

namespace {

constexpr std::uint64_t kComponents = 4;
constexpr std::uint64_t kLocations = Varyings().size() / kComponents;
// Types are followed by recursion.
constexpr std::uint8_t kMaxDepth = 8;

// On the whole, or on any member.
bool has_decoration(const Program& program, Id id, spv::Decoration wanted) {
  bool found = false;
  if (id != kNone) program.for_each_decoration(id, [&](Word, Words decoration) { found |= decoration[0] == wanted; });
  return found;
}

// On the variable, or on the block that it holds.
bool has_decoration(const Program& program, const Graph& graph, Value variable, spv::Decoration wanted) {
  Value type = graph.info_of(variable).element;
  while (graph.info(type).kind == TypeKind::kArray) type = graph.info(type).element;
  return has_decoration(program, graph[variable].source, wanted) || has_decoration(program, graph[type].source, wanted);
}

// Whether the variable is an array with an element for each vertex or primitive, all of which share their locations.
bool is_arrayed(const Program& program, const Graph& graph, Word model, Value variable) {
  const bool is_input = graph.storage_class_of(variable) == spv::StorageClassInput;
  switch (model) {
    case spv::ExecutionModelTessellationControl:
      return !has_decoration(program, graph, variable, spv::DecorationPatch);
    case spv::ExecutionModelTessellationEvaluation:
      return is_input && !has_decoration(program, graph, variable, spv::DecorationPatch);
    case spv::ExecutionModelGeometry:
      return is_input;
    case spv::ExecutionModelMeshEXT:
      return true;
    case spv::ExecutionModelFragment:
      return has_decoration(program, graph[variable].source, spv::DecorationPerVertexKHR);
    default:
      return false;
  }
}

class Layout {
 public:
  Layout(const Program& program, const Graph& graph) : program_(program), graph_(graph) {}

  std::optional<Varyings> of(Id variable, Value type) {
    const std::optional<Word> location = program_.decoration(variable, spv::DecorationLocation);
    next_ = location ? *location : kLocations;
    const Word component = program_.decoration(variable, spv::DecorationComponent).value_or(0);
    return graph_.info(type).depth <= kMaxDepth && place(type, component) ? std::optional(taken_) : std::nullopt;
  }

 private:
  // Each call that succeeds takes a location, so the work is bounded.
  bool place(Value type, std::uint64_t component) {
    const TypeInfo& info = graph_.info(type);
    if (info.length == 0) return false;
    if (info.kind == TypeKind::kStruct) return place_members(type);
    if (info.kind == TypeKind::kArray || info.kind == TypeKind::kMatrix) {
      for (std::uint32_t i = 0; i < info.length; ++i) {
        if (!place(info.element, component)) return false;
      }
      return true;
    }
    const std::uint64_t first = kComponents * next_ + component;
    const std::uint64_t end = first + std::uint64_t{info.length} * (info.bits > 32 ? 2 : 1);
    if (info.bits == 0 || end > taken_.size()) return false;
    for (std::uint64_t bit = first; bit < end; ++bit) taken_.set(bit);
    next_ = (end + kComponents - 1) / kComponents;
    return true;
  }

  bool place_members(Value type) {
    if (graph_[type].count > taken_.size()) return false;
    std::vector<std::optional<Word>> locations(graph_[type].count);
    std::vector<Word> components(locations.size());
    program_.for_each_decoration(graph_[type].source, [&](Word member, Words decoration) {
      if (member >= locations.size()) return;
      if (decoration[0] == spv::DecorationLocation) locations[member] = decoration[1];
      if (decoration[0] == spv::DecorationComponent) components[member] = decoration[1];
    });
    for (std::size_t member = 0; member < locations.size(); ++member) {
      next_ = locations[member] ? *locations[member] : next_;
      if (++members_ > taken_.size() || !place(graph_.operand(type, member), components[member])) return false;
    }
    return true;
  }

  const Program& program_;
  const Graph& graph_;
  Varyings taken_;
  std::uint64_t next_ = 0;  // location
  std::size_t members_ = 0;
};

// With a passthrough geometry shader, inputs become outputs with no code.
bool has_passthrough(const Program& program) {
  return std::ranges::any_of(program.preamble, [&](Offset offset) {
    const InstructionView instruction = program.at(offset);
    return instruction.opcode() == spv::OpCapability && instruction[1] == spv::CapabilityGeometryShaderPassthroughNV;
  });
}

}  // namespace

std::optional<Varyings> varyings_of(const Program& program, const Graph& graph, std::size_t entry, Value variable) {
  if (has_decoration(program, graph, variable, spv::DecorationBuiltIn)) return std::nullopt;
  Value type = graph.info_of(variable).element;
  if (is_arrayed(program, graph, program.entry_points[entry].execution_model, variable)) {
    if (graph.info(type).kind != TypeKind::kArray) return std::nullopt;
    type = graph.info(type).element;
  }
  return Layout(program, graph).of(graph[variable].source, type);
}

bool has_private_outputs(const Program& program, std::size_t entry) {
  const Word model = program.entry_points[entry].execution_model;
  const bool has_feedback = std::ranges::any_of(
      program.execution_modes, [&](Offset offset) { return program.at(offset)[2] == spv::ExecutionModeXfb; });
  return (model <= spv::ExecutionModelGeometry || model == spv::ExecutionModelMeshEXT) && !has_feedback &&
         !has_passthrough(program);
}

std::optional<Varyings> find_read_inputs(const Contents& contents, std::size_t entry) {
  const Program& program = contents.program;
  const Graph& graph = contents.graph;
  const Word model = program.entry_points[entry].execution_model;
  if (model == spv::ExecutionModelVertex || model > spv::ExecutionModelFragment || has_passthrough(program))
    return std::nullopt;
  Varyings read;
  for (const Id id : program.entries[entry].interface) {
    const Value variable = contents.bindings[id];
    if (variable == kNone || !graph[variable].is(Node::kLive) || program.defining(id)[3] != spv::StorageClassInput)
      continue;
    const std::optional<Varyings> taken = varyings_of(program, graph, entry, variable);
    if (!taken && !has_decoration(program, graph, variable, spv::DecorationBuiltIn)) return std::nullopt;
    read |= taken.value_or(Varyings());
  }
  return read;
}

}  // namespace whittle::optimizer
