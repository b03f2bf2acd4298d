// Reads a module, imports its functions, and works out what depends on the whole call graph.
#include <limits>

#include "analyse/importer.h"
#include "analyse/invariance.h"
#include "analyse/sample_shading.h"

namespace whittle::optimizer {
namespace {

// Refuses recursion, and sizes each function with its callees.
void measure_calls(Program& program, const Table<FunctionIndex, std::vector<FunctionIndex>>& callers) {
  Table<FunctionIndex, std::uint32_t> waiting(program.functions.size());
  for (const auto& list : callers) {
    for (const FunctionIndex caller : list) ++waiting[caller];
  }
  std::vector<FunctionIndex> ready;
  for (FunctionIndex index{}; program.functions.has(index); ++index) {
    Function& function = program.functions[index];
    function.call_sites = static_cast<std::uint32_t>(callers[index].size());
    if (waiting[index] == 0) ready.push_back(index);
  }
  for (std::size_t done = 0; done < ready.size(); ++done) {
    const std::uint32_t size = program.functions[ready[done]].expanded_steps;
    for (const FunctionIndex caller : callers[ready[done]]) {
      std::uint32_t& total = program.functions[caller].expanded_steps;
      total += std::min(size, std::numeric_limits<std::uint32_t>::max() - total);
      if (--waiting[caller] == 0) ready.push_back(caller);
    }
  }
  if (ready.size() != program.functions.size()) refuse("it has a recursive function");
}

bool must_stay_a_parameter(const Program& program, Id id) {
  if (!has_own_decorations(program.definitions[id].traits)) return false;
  const InstructionView type = program.defining(program.defining(id).type());
  const bool is_pointer = type.opcode() == spv::OpTypePointer || type.opcode() == spv::OpTypeUntypedPointerKHR;
  const Word storage_class = is_pointer ? type[2] : Word{spv::StorageClassUniformConstant};
  bool must_stay = false;
  program.for_each_decoration(
      id, [&](Word, Words decoration) { must_stay |= forbids_inlining(decoration[0], storage_class); });
  return must_stay;
}

void note_result_pointer(Program& program, InstructionView effect) {
  if (effect.opcode() == spv::OpExtInst && program.set_of(effect) == InstructionSet::kGlsl)
    program.result_pointers.emplace_back(effect.words().back());
}

void link_calls(Program& program) {
  Table<FunctionIndex, std::vector<FunctionIndex>> callers(program.functions.size());
  for (FunctionIndex index{}; program.functions.has(index); ++index) {
    Function& function = program.functions[index];
    function.expanded_steps = function.end - function.begin;
    const bool needs_parameters =
        std::ranges::any_of(function.parameters, [&](Id id) { return must_stay_a_parameter(program, id); });
    function.inlinable = function.begin != function.end && !needs_parameters &&
                         (program.at(function.offset)[3] & spv::FunctionControlDontInlineMask) == 0;
    for (const Step& step : program.steps_of(function)) {
      if (step.kind == StepKind::kEffect) note_result_pointer(program, program.at(step.offset));
      if (step.kind != StepKind::kCall && step.kind != StepKind::kDebug) [[likely]]
        continue;
      if (step.kind == StepKind::kDebug) {
        --function.expanded_steps;
        continue;
      }
      if (program.at(step.offset).operands().size() != program.functions[step.callee()].parameters.size() + 1) {
        refuse("a call has the wrong number of arguments");
      }
      callers[step.callee()].push_back(index);
    }
  }
  measure_calls(program, callers);
}

void link_entries(Program& program) {
  for (Entry& entry : program.entries) {
    entry.function = program.function_index(program.at(entry.offset).id(2));
    Function& function = program.functions[entry.function];
    function.is_entry = true;
    if (function.begin == function.end) refuse("an entry point has no body");
    for (const Id id : entry.interface) {
      if (!is_variable(program.defining(id).opcode()) || program.definition(id).is(Definition::kInFunction)) {
        refuse("an entry point's interface lists something other than a global variable");
      }
    }
  }
}

// A list that outgrew its estimate has doubled. Less room than this is not worth a copy.
template <class... Lists>
void trim(Lists&... lists) {
  ((lists.capacity() - lists.size() > lists.size() / 4 ? lists.shrink_to_fit() : void()), ...);
}

}  // namespace

void analyse(Words words, Program& program) {
  load_words(words, program);
  import_functions(program, read_module(program));
  link_calls(program);
  link_entries(program);
  find_per_sample_inputs(program);
  mark_invariant_code(program);
  trim(program.steps, program.locations, program.regions, program.annotations);
}

}  // namespace whittle::optimizer
