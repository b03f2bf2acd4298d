// Reads a module, imports its functions, and works out what depends on the whole call graph.
#include <limits>
#include <unordered_set>

#include "analyse/importer.h"

namespace whittle {
namespace {

// Refuses recursion, and sizes each function with its callees.
void measure_calls(Program& program, std::span<const std::vector<FunctionIndex>> callers) {
  std::vector<std::uint32_t> waiting(program.functions.size());
  for (const auto& list : callers) {
    for (const FunctionIndex caller : list) ++waiting[caller];
  }
  std::vector<FunctionIndex> ready;
  for (FunctionIndex index = 0; index < program.functions.size(); ++index) {
    Function& function = program.functions[index];
    function.expanded_steps = function.end - function.begin;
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

void link_calls(Program& program) {
  std::vector<std::vector<FunctionIndex>> callers(program.functions.size());
  for (FunctionIndex index = 0; index < program.functions.size(); ++index) {
    Function& function = program.functions[index];
    // Inlining would lose a parameter's own memory qualifiers.
    const bool has_volatile_parameter = std::ranges::any_of(
        function.parameters, [&](Id id) { return (program.definitions[id].flags & Definition::kVolatile) != 0; });
    function.inlinable = function.begin != function.end && !has_volatile_parameter &&
                         (program.at(function.offset)[3] & spv::FunctionControlDontInlineMask) == 0;
    for (const Step& step : std::span(program.steps).subspan(function.begin, function.end - function.begin)) {
      if (step.kind != StepKind::kCall) continue;
      if (program.at(step.offset).operands().size() != program.functions[step.b].parameters.size() + 1) {
        refuse("a call has the wrong number of arguments");
      }
      callers[step.b].push_back(index);
    }
  }
  measure_calls(program, callers);
}

bool is_per_sample_input(const Program& program, Id id) {
  const InstructionView variable = program.defining(id);
  if (variable.opcode() != spv::OpVariable || variable[3] != spv::StorageClassInput) return false;
  InstructionView type = program.defining(variable[1]);
  if (type.opcode() != spv::OpTypePointer) return false;
  Id element = type[3];
  if (type = program.defining(element); type.opcode() == spv::OpTypeArray) element = type[2];
  return ((program.definition(id).flags | program.definition(element).flags) & Definition::kPerSample) != 0;
}

void link_entries(Program& program) {
  std::unordered_set<Id> unnamed;
  for (Entry& entry : program.entries) {
    entry.function = program.function_index(program.at(entry.offset)[2]);
    Function& function = program.functions[entry.function];
    function.is_entry = true;
    if (function.begin == function.end) refuse("an entry point has no body");
    for (const Id id : entry.interface) {
      const Word opcode = program.defining(id).opcode();
      if ((opcode != spv::OpVariable && opcode != spv::OpUntypedVariableKHR) ||
          (program.definition(id).flags & Definition::kInFunction) != 0) {
        refuse("an entry point's interface lists something other than a global variable");
      }
      if (is_per_sample_input(program, id)) entry.per_sample_inputs.push_back(id);
    }
    unnamed.insert(entry.per_sample_inputs.begin(), entry.per_sample_inputs.end());
  }
  for (std::size_t i = 0; i < program.steps.size() && !unnamed.empty(); ++i) {
    program.for_each_id(program.steps[i], [&](Id id, std::size_t) { unnamed.erase(id); });
  }
  for (Entry& entry : program.entries)
    std::erase_if(entry.per_sample_inputs, [&](Id id) { return unnamed.contains(id); });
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
  trim(program.steps, program.locations, program.regions, program.annotations);
}

}  // namespace whittle
