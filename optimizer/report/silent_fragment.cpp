#include "report/silent_fragment.h"

#include <map>
#include <utility>

#include "analyse/understood.h"

namespace whittle {
namespace {

// A bit for each component of a vector. A write to any part of an array or a struct counts as whole.
using Components = std::uint32_t;
constexpr Components kWhole = ~Components{0};

struct Output {
  Components needed = kWhole;
  Components written = 0;
  Components written_in_input = 0;
};

using Outputs = std::map<Id, Output>;

class EffectScanner {
 public:
  EffectScanner(const Context& context, Outputs& outputs) : graph_(context.graph), outputs_(outputs) {}

  // Returns whether the function, or one that it calls, has an effect other than writing a colour output.
  bool scan(Value entry) {
    std::vector<Value> functions{entry};
    std::unordered_set<Value> seen{entry};
    while (!functions.empty()) {
      const Body& body = graph_.bodies[graph_[functions.back()].link];
      functions.pop_back();
      for (const Root root : graph_.roots.slice(body.first_root, body.end_root - body.first_root)) {
        if (root.kind != Root::kAlways) continue;
        const Node& node = graph_[root.node];
        for (std::size_t i = 0; i < node.count; ++i) {
          const Value operand = is_id(node.mask, i) ? graph_.operand(root.node, i) : 0;
          if (graph_[operand].op == spv::OpFunction && seen.insert(operand).second) functions.push_back(operand);
        }
        scan_effect(root.node);
      }
    }
    return has_other_effects_;
  }

 private:
  void scan_effect(Value effect) {
    const Node& node = graph_[effect];
    const StepKind kind = kind_of(node.op);
    if (node.op >= kOpNothing || node.op == spv::OpUnreachable || kind == StepKind::kReturn ||
        kind < StepKind::kEffect || kind == StepKind::kLoad || kind == StepKind::kAccessChain ||
        kind == StepKind::kCopy) {
      return;
    }
    bool writes_output = false;
    const std::size_t written = kind == StepKind::kStore || kind == StepKind::kCopyMemory ? 1 : node.count;
    for (std::size_t i = 0; i < written; ++i)
      writes_output |= is_id(node.mask, i) && note_write(graph_.operand(effect, i));
    const bool is_on_locals = written == 1 && node.count > 0 && is_local(graph_.operand(effect, 0));
    has_other_effects_ |= !writes_output && !is_on_locals && kind != StepKind::kCall && node.op != spv::OpExtInst;
  }

  [[nodiscard]] bool is_local(Value pointer) const {
    const Value type = graph_.type_of(pointer);
    return graph_[type].op == spv::OpTypePointer && (graph_.operand(type, 0) == spv::StorageClassFunction ||
                                                     graph_.operand(type, 0) == spv::StorageClassPrivate);
  }

  bool note_write(Value pointer) {
    const Node& node = graph_[pointer];
    if (graph_.info(node.type).kind != TypeKind::kPointer || node.link >= graph_.size()) return false;
    const auto output = outputs_.find(graph_[node.link].source);
    if (output == outputs_.end()) return false;
    const bool is_one_component = kind_of(node.op) == StepKind::kAccessChain && node.count == 2 &&
                                  output->second.needed != kWhole &&
                                  graph_[graph_.operand(pointer, 1)].op == spv::OpConstant;
    output->second.written |= is_one_component ? 1U << (bits_of(graph_, graph_.operand(pointer, 1)) % 32) : kWhole;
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
    program.for_each_id(step, [&](Id id, std::size_t) {
      const auto output = outputs.find(id);
      if (output == outputs.end()) return;
      Components components = kWhole;
      if (const Words operands = step.kind == StepKind::kAccessChain ? program.at(step.offset).operands() : Words();
          operands.size() == 2 && output->second.needed != kWhole &&
          program.defining(operands[1]).opcode() == spv::OpConstant) {
        components = 1U << (program.defining(operands[1])[3] % 32);
      }
      output->second.written_in_input |= components;
    });
  }
}

}  // namespace

std::optional<SilentFragment> find_silent_fragment(const Context& context, std::size_t entry) {
  const Program& program = context.program;
  const Graph& graph = context.graph;
  if (program.entry_points[entry].execution_model != spv::ExecutionModelFragment) return std::nullopt;
  const auto pointee = [&](Id id) -> const TypeInfo& {
    return graph.info(graph.info_of(context.bindings[id]).element);
  };
  Outputs outputs;
  for (const Id id : program.entries[entry].interface) {
    if (program.defining(id)[3] != spv::StorageClassOutput || program.decoration(id, spv::DecorationBuiltIn)) continue;
    outputs[id].needed =
        pointee(id).kind == TypeKind::kVector ? static_cast<Components>(low_bits(pointee(id).length)) : kWhole;
  }
  SilentFragment silent{.entry_point = program.entry_points[entry].name};
  silent.has_other_effects =
      EffectScanner(context, outputs).scan(context.bindings[program.functions[program.entries[entry].function].id]);
  if (std::ranges::any_of(outputs,
                          [](const auto& output) { return (output.second.needed & ~output.second.written) == 0; })) {
    return std::nullopt;
  }
  if (!outputs.empty()) find_writes_in_input(program, outputs);
  for (const auto& [id, output] : outputs) {
    silent.outputs.push_back(
        {.name = program.name(id),
         .location = program.decoration(id, spv::DecorationLocation).value_or(0),
         .location_count = pointee(id).is_aggregate() ? pointee(id).length : 1,
         .partly_written = output.written != 0,
         .removed_by_specialization = (output.written_in_input & output.needed & ~output.written) != 0});
  }
  std::ranges::stable_sort(silent.outputs, {}, &UnwrittenOutput::location);
  return silent;
}

std::string describe(const SilentFragment& silent) {
  std::string text = "fragment shader '" + silent.entry_point + "' writes no output";
  if (silent.outputs.empty()) return text + ": it declares none";
  if (std::ranges::any_of(silent.outputs, &UnwrittenOutput::partly_written)) text += " whole";
  const char* separator = ": ";
  for (const UnwrittenOutput& output : silent.outputs) {
    const std::string location = "location " + std::to_string(output.location);
    const std::string name =
        output.name.empty() ? "the output at " + location : "'" + output.name + "' (" + location + ")";
    text += std::exchange(separator, "; ");
    if (output.partly_written) {
      text += name + " is only partly written, " +
              (output.removed_by_specialization ? "as this specialization removed other writes to it"
                                                : "and the shader never writes the rest");
    } else {
      text += (output.removed_by_specialization ? "this specialization removed the writes to "
                                                : "the shader never writes ") +
              name;
    }
  }
  return text;
}

}  // namespace whittle
