#include "specialize/pruner.h"

#include <numeric>

#include "inspect/varyings.h"
#include "specialize/metadata.h"
#include "specialize/sample_loads.h"

namespace whittle::optimizer {
namespace {

bool is_variable_of_callee(const Program& program, Id id) {
  const Definition& definition = program.definition(id);
  if (program.defining(id).opcode() != spv::OpVariable || !definition.is(Definition::kInFunction)) return false;
  return std::prev(std::ranges::upper_bound(program.functions, definition.offset, {}, &Function::offset))->call_sites !=
         0;
}

}  // namespace

Pruner::Pruner(Context& context, Walker& walker)
    : context_(context),
      program_(context.program),
      graph_(context.graph),
      walker_(walker),
      liveness_(graph_, program_),
      contents_{.program = program_, .graph = graph_, .bindings = context.bindings} {
  std::vector<std::size_t>& entries = contents_.entries;
  if (const std::optional<std::size_t> chosen = context.options.entry_point) {
    if (*chosen >= program_.entries.size()) refuse(Cause::kBadOptions, "it has no such entry point");
    entries.push_back(*chosen);
  } else {
    entries.resize(program_.entries.size());
    std::iota(entries.begin(), entries.end(), 0);
  }
  declare_metadata(context);
  for (const std::size_t index : entries) {
    const Function& function = program_.functions[program_.entries[index].function];
    walker.global(function.id);
    context.gain.note_entry_point(function);
  }
  if (context.options.entry_point) {
    release_unread_outputs(entries.front());
  } else {
    for (const Id id : program_.exports) walker.global(id);
  }
}

// An output that the next stage does not read is like a Private variable: its stores matter only if it is read back.
void Pruner::release_unread_outputs(std::size_t entry) {
  const std::optional<Varyings>& read = context_.options.read_outputs;
  if (!read || !context_.plan.allows(Transformation::kOutputs) || !has_private_outputs(program_, entry)) return;
  for (const Id id : program_.entries[entry].interface) {
    if (program_.defining(id)[3] != spv::StorageClassOutput) continue;
    const Value variable = walker_.global(id);
    const std::optional<Varyings> taken = varyings_of(program_, graph_, entry, variable);
    if (taken && (*taken & *read).none() && !graph_[variable].is(Node::kVolatile))
      graph_[variable].flags |= Node::kUnshareable;
  }
}

// Settling one finding may add others.
void Pruner::settle_findings() {
  while (settled_ != liveness_.findings().size()) {
    const auto [kind, node] = liveness_.findings()[settled_++];
    switch (kind) {
      case Liveness::Finding::kSlotPointer:
        context_.plan.keep_in_memory(graph_[node].source);
        break;
      case Liveness::Finding::kIllegalPhi:
        illegal_phis_.insert(graph_[node].source);
        break;
      case Liveness::Finding::kIncompletePhi:
        complete_phi(node);
        break;
      case Liveness::Finding::kMayNameIds:
        program_.for_each_id_in_decorations(graph_[node].source, [&](Id id) { liveness_.keep(walker_.global(id)); });
        break;
    }
  }
}

bool Pruner::is_in_loop(Value construct) {
  for (; construct != kNone && !graph_[construct].is(Node::kMayRepeat) && graph_[construct].op != kOpLoop;
       construct = graph_[construct].parent)
    context_.spend(1);
  return construct != kNone;
}

void Pruner::complete_phi(Value phi) {
  // Inside a loop, a callee's variable that is not written on every path holds what the last iteration left in it.
  // Mesa's compilers take up to six times as long, and give longer code, if they are told that it is undefined instead.
  const Id source = graph_[phi].source;
  if (context_.plan.is_tunable && source != kNone && is_variable_of_callee(program_, source) &&
      is_in_loop(graph_[graph_[phi].parent].parent)) {
    context_.plan.keep_in_memory(source);
  }
  const Value undef = make_undef(graph_, graph_.type_of(phi));
  for (std::size_t i = 0; i < graph_[phi].count; ++i) {
    if (graph_.operand(phi, i) == kNone) graph_.set_operand(phi, i, undef);
  }
  liveness_.keep(undef);
}

void Pruner::keep_per_sample_loads(const Entry& entry) {
  for (const PerSampleInput input : entry.per_sample_inputs) {
    const Value variable = walker_.global(input.variable);
    // Liveness does not say which of several entry points reads it.
    if (contents_.entries.size() == 1 && is_read(context_, variable, input.member)) continue;
    keep(prepend_load(context_, contents_.function_of(entry), variable, input.member));
  }
}

// Other stages, and the pipeline's state, depend on what is declared. Resources and private memory matter only if used.
void Pruner::keep_interface(const Entry& entry) {
  for (const Id id : entry.interface) {
    const Word storage_class = program_.defining(id)[3];
    if (storage_class == spv::StorageClassInput || storage_class == spv::StorageClassOutput ||
        (storage_class == spv::StorageClassWorkgroup && program_.has_aliased_workgroup_memory)) {
      keep(walker_.global(id));
    }
  }
}

// The decoration overrides LocalSize, so it gets a constant of its own, which no equal one is merged with.
void Pruner::keep_workgroup_size(Id id) {
  const Value value = walker_.global(id);
  const Node node = graph_[value];
  if (has_own_decorations(node.traits) && node.source == id) return keep(value);
  const std::vector<Operand> operands(graph_.operands(value).begin(), graph_.operands(value).end());
  keep(graph_.declare({.op = node.op,
                       .type = node.type,
                       .operands = operands,
                       .mask = node.mask,
                       .traits = Traits::kAnnotated,
                       .source = id}));
}

Value Pruner::keep_instruction(Offset offset) {
  const InstructionView source = program_.at(offset);
  const IdMask mask = program_.id_mask(source);
  const std::vector<Operand> operands = translate(source.operands(), mask, [&](Id id) { return walker_.global(id); });
  const Value value = graph_.make_global({.op = source.opcode(), .operands = operands, .mask = mask}, 0);
  keep(value);
  return value;
}

Contents Pruner::prune() {
  std::unordered_set<Id> functions;
  for (const std::size_t index : contents_.entries) {
    functions.insert(program_.functions[program_.entries[index].function].id);
    keep(contents_.function_of(program_.entries[index]));
  }
  if (!context_.options.entry_point) {
    for (const Id id : program_.exports) keep(context_.bindings[id]);
  }
  for (const std::size_t index : contents_.entries) keep_per_sample_loads(program_.entries[index]);
  if (context_.options.entry_point) contents_.read_inputs = find_read_inputs(contents_, contents_.entries.front());
  contents_.drops_outputs = liveness_.abandon_unread_stores();
  for (const std::size_t index : contents_.entries) keep_interface(program_.entries[index]);
  for (const Id id : program_.pinned) keep(walker_.global(id));
  for (const Id id : program_.workgroup_sizes) keep_workgroup_size(id);
  for (const Offset offset : program_.execution_modes) {
    if (functions.contains(program_.at(offset).id(1))) contents_.execution_modes.push_back(keep_instruction(offset));
  }
  if (!context_.options.strip_debug) {
    for (const Offset offset : program_.sources) {
      if (program_.at(offset).opcode() != spv::OpString) contents_.sources.push_back(keep_instruction(offset));
    }
  }
  liveness_.keep_possible();
  settle_findings();
  complete_metadata(context_, walker_);
  for (const Value value : graph_.metadata) {
    // A DebugInlinedAt of the walk's making is live already, if any code is left that needs it.
    if (graph_[value].source != kNone) keep(value);
  }
  // A walk that went on with a variable wrongly in slots may not need these phis next time.
  if (!context_.plan.changed && !illegal_phis_.empty()) avoid_phis(program_, illegal_phis_, context_.plan);
  contents_.live_count = liveness_.live_count();
  contents_.phi_operands = liveness_.phi_operands();
  return std::move(contents_);
}

}  // namespace whittle::optimizer
