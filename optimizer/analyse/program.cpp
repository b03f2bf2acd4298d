#include "analyse/program.h"

namespace whittle::optimizer {
namespace {

template <class... Lists>
std::size_t bytes_of(const Lists&... lists) {
  return ((lists.capacity() * sizeof(typename Lists::value_type)) + ...);
}

}  // namespace

FunctionIndex Program::function_index(Id id) const {
  const auto found = std::ranges::lower_bound(functions, definition(id).offset, {}, &Function::offset);
  if (found == functions.end() || found->id != id) refuse_id(id, "is not a function");
  return FunctionIndex(found - functions.begin());
}

InstructionSet Program::set(Id id) const {
  for (const auto& [candidate, kind] : sets) {
    if (candidate == id) return kind;
  }
  refuse_id(id, "is not an instruction set");
}

IdMask Program::id_mask(InstructionView instruction) const {
  const Words operands = instruction.operands();
  const IdMask mask = grammar::id_mask(instruction.opcode(), instruction.layout(), operands);
  if (!is_extended(instruction.opcode())) return mask;
  return set_of(instruction) == InstructionSet::kOpenClDebug ? grammar::opencl_debug_id_mask(operands[1]) : mask;
}

std::optional<Word> Program::decoration(Id id, spv::Decoration wanted) const {
  std::optional<Word> found;
  for_each_decoration(id, [&](Word member, Words decoration) {
    if (!found && member == Annotation::kWhole && decoration[0] == wanted)
      found = decoration.size() > 1 ? decoration[1] : 0;
  });
  return found;
}

std::string Program::name(Id id) const {
  for (AnnotationIndex link = definition(id).annotations; link != kNone; link = annotations[link].next) {
    const InstructionView found = at(annotations[link].offset);
    if (found.opcode() == spv::OpName) return string_of(found.words().subspan(2));
  }
  return {};
}

std::size_t Program::memory_bytes() const {
  std::size_t bytes =
      sizeof(Program) + bytes_of(words, definitions, annotations, preamble, sets, entries, execution_modes, sources,
                                 metadata, global_lines, pinned, workgroup_sizes, exports, result_pointers, functions,
                                 steps, locations, regions, cases, case_order, literals, entry_points, constants);
  for (const Function& function : functions) bytes += bytes_of(function.parameters);
  for (const Entry& entry : entries) bytes += bytes_of(entry.interface, entry.per_sample_inputs);
  return bytes;
}

}  // namespace whittle::optimizer
