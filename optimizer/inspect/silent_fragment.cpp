#include "inspect/silent_fragment.h"

#include <map>
#include <unordered_set>

#include "analyse/opcodes.h"
#include "inspect/components.h"
#include "ir/constants.h"

namespace whittle::optimizer {
namespace {

struct Output {
  Components needed = kWhole;
  Components written = 0;
  Components written_in_input = 0;
};

using Outputs = std::map<Id, Output>;

// A warning must not be wrong, so a write that may be to any component counts for all.
Components may_cover(const Output& output, std::optional<std::uint64_t> index) {
  return components_at(output.needed, index).value_or(kWhole);
}

// What is left after specialization.
class EffectScanner {
 public:
  EffectScanner(const Graph& graph, Outputs& outputs) : graph_(graph), outputs_(outputs) {}

  // Returns whether the function, or one that it calls, has an effect other than writing a colour output.
  bool scan(Value entry) {
    std::vector<Value> functions{entry};
    std::unordered_set<Value> seen{entry};
    while (!functions.empty()) {
      const Body& body = graph_.body_of(functions.back());
      functions.pop_back();
      for (const Root root : graph_.roots_of(body)) {
        if (root.kind != Root::kAlways) continue;
        graph_.for_each_value_in(root.node, [&](Value operand) {
          if (graph_[operand].op == spv::OpFunction && seen.insert(operand).second) functions.push_back(operand);
        });
        scan_effect(root.node);
      }
    }
    return has_other_effects_;
  }

 private:
  void scan_effect(Value effect) {
    const Node& node = graph_[effect];
    const StepKind kind = kind_of(node.op);
    const bool writes_memory = kind == StepKind::kStore || kind == StepKind::kCopyMemory;
    const bool may_act =
        writes_memory || kind == StepKind::kEffect || kind == StepKind::kCall || kind == StepKind::kAbort;
    if (!is_spirv(node.op) || node.op == spv::OpUnreachable || !may_act) return;
    bool writes_output = false;
    const std::size_t written = writes_memory ? 1 : node.count;
    for (std::size_t i = 0; i < written; ++i)
      writes_output |= node.mask.is_id(i) && note_write(graph_.operand(effect, i));
    const bool is_on_locals = written == 1 && node.count > 0 && is_local(graph_.operand(effect, 0));
    has_other_effects_ |= !writes_output && !is_on_locals && kind != StepKind::kCall && node.op != spv::OpExtInst;
  }

  [[nodiscard]] bool is_local(Value pointer) const {
    const std::optional<Word> storage_class = graph_.storage_class_of(pointer);
    return storage_class && is_local_storage(*storage_class);
  }

  bool note_write(Value pointer) {
    const Node& node = graph_[pointer];
    const auto output = outputs_.find(graph_[node.variable()].source);
    if (output == outputs_.end()) return false;
    const bool has_one_index = is_typed_chain(node.op) && node.count == 2;
    output->second.written |=
        may_cover(output->second, has_one_index ? splat_bits(graph_, graph_.operand(pointer, 1)) : std::nullopt);
    return true;
  }

  const Graph& graph_;
  Outputs& outputs_;
  bool has_other_effects_ = false;
};

// What the module could write with any constants: each use of an output, other than loading it, counts.
void find_writes_in_input(const Program& program, Outputs& outputs) {
  for (const Step& step : program.steps) {
    if (step.kind == StepKind::kLoad || step.kind == StepKind::kDebug) continue;
    program.for_each_id_in(step, [&](Id id) {
      const auto output = outputs.find(id);
      if (output == outputs.end()) return;
      std::optional<std::uint64_t> index;
      if (step.kind == StepKind::kAccessChain && program.at(step.offset).operands().size() == 2) {
        const InstructionView constant = program.defining(Id(program.at(step.offset).operands()[1]));
        if (constant.opcode() == spv::OpConstant) index = constant[3];
      }
      output->second.written_in_input |= may_cover(output->second, index);
    });
  }
}

}  // namespace

std::optional<SilentFragment> find_silent_fragment(const Contents& contents, std::size_t entry) {
  const Program& program = contents.program;
  const Graph& graph = contents.graph;
  if (program.entry_points[entry].execution_model != spv::ExecutionModelFragment) return std::nullopt;
  const auto pointee = [&](Id id) -> const TypeInfo& {
    return graph.info(graph.info_of(contents.bindings[id]).element);
  };
  Outputs outputs;
  for (const Id id : program.entries[entry].interface) {
    if (program.defining(id)[3] != spv::StorageClassOutput || program.decoration(id, spv::DecorationBuiltIn)) continue;
    outputs[id].needed = pointee(id).kind == TypeKind::kVector ? components_of_vector(pointee(id).length) : kWhole;
  }
  SilentFragment silent{.entry_point = program.entry_points[entry].name};
  silent.has_other_effects = EffectScanner(graph, outputs).scan(contents.function_of(program.entries[entry]));
  if (std::ranges::any_of(outputs,
                          [](const auto& output) { return covers(output.second.written, output.second.needed); })) {
    return std::nullopt;
  }
  if (!outputs.empty()) find_writes_in_input(program, outputs);
  for (const auto& [id, output] : outputs) {
    silent.outputs.push_back(
        {.name = program.name(id),
         .location = program.decoration(id, spv::DecorationLocation).value_or(0),
         .location_count = pointee(id).is_aggregate() ? pointee(id).length : 1,
         .partly_written = output.written != 0,
         .removed_by_specialization = !covers(output.written, output.written_in_input & output.needed)});
  }
  std::ranges::stable_sort(silent.outputs, {}, &UnwrittenOutput::location);
  return silent;
}

}  // namespace whittle::optimizer
