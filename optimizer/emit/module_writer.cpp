#include "emit/module_writer.h"

#include <functional>
#include <numeric>
#include <utility>

#include "emit/function_writer.h"
#include "emit/metadata.h"

namespace whittle {
namespace {

struct Sections {
  Section preamble{128};
  Section imports{32};
  Section entries{64};
  Section sources{16};
  Section globals{1024};
  Section code{8192};
};

void write_globals(const Graph& graph, Writer& writer, Sections& sections) {
  std::unordered_set<Value> announced;
  for (const Value value : graph.globals.from(0)) {
    const Node& node = graph[value];
    if (!node.is(Node::kLive)) continue;
    if (node.is(Node::kForwardDeclared) && announced.insert(value).second) {
      write_instruction(sections.globals, spv::OpTypeForwardPointer, {writer.id_of(value), graph.operand(value, 0)});
      continue;
    }
    if (node.location != 0) writer.write(sections.globals, graph.operand(node.location, 0));
    writer.write(node.op == spv::OpExtInstImport ? sections.imports
                 : node.op == spv::OpString      ? sections.sources
                                                 : sections.globals,
                 value);
    if (node.location != 0) write_instruction(sections.globals, spv::OpNoLine, {});
  }
}

void write_functions(const Context& context, Writer& writer, Sections& sections) {
  const Graph& graph = context.graph;
  const auto write_metadata = [&](bool late) {
    for (const Value value : graph.metadata) {
      if (graph[value].is(Node::kLive) && follows_functions(context, value) == late) writer.write(sections.code, value);
    }
  };
  write_metadata(false);
  FunctionWriter functions(context, writer, sections.code);
  for (const bool is_defined : {false, true}) {
    for (const Body& body : graph.bodies) {
      if (graph[body.function].is(Node::kLive) && (body.head != 0) == is_defined) functions.write(body);
    }
  }
  write_metadata(true);
}

void write_entry_point(const Context& context, const Entry& entry, Writer& writer, Section& section) {
  const Words source = context.program.at(entry.offset).words();
  const std::uint32_t start = section.size();
  write_words(section, source.first(source.size() - entry.interface.size()));
  section[start + 2] = writer.id_of(context.bindings[source[2]]);
  for (const Id id : entry.interface) {
    const Value variable = context.bindings[id];
    if (variable != 0 && context.graph[variable].is(Node::kLive)) section.push(writer.id_of(variable));
  }
  finish_instruction(section, start, spv::OpEntryPoint);
}

}  // namespace

ModuleWriter::ModuleWriter(Context& context, Walker& walker)
    : context_(context), program_(context.program), graph_(context.graph), walker_(walker), liveness_(context, walker) {
  if (const std::optional<std::size_t> chosen = context.options.entry_point) {
    if (*chosen >= program_.entries.size()) refuse(Cause::kBadOptions, "it has no such entry point");
    entries_.push_back(*chosen);
  } else {
    entries_.resize(program_.entries.size());
    std::iota(entries_.begin(), entries_.end(), 0);
  }
  declare_metadata(context);
  for (const std::size_t index : entries_) {
    const Function& function = program_.functions[program_.entries[index].function];
    walker.global(function.id);
    context.input_steps += function.expanded_steps;
  }
  if (context.options.entry_point) return;
  for (const Id id : program_.exports) walker.global(id);
}

bool ModuleWriter::is_read(Value variable, Word member) const {
  // Liveness does not say which entry point reads it.
  if (entries_.size() > 1 || !graph_[variable].is(Node::kLive)) return false;
  if (member == Annotation::kWhole) return true;
  std::size_t position = 1;
  for (Value type = graph_.info_of(variable).element; graph_.info(type).kind == TypeKind::kArray;
       type = graph_.info(type).element)
    ++position;
  for (Value value = variable; value < graph_.size(); ++value) {
    const Node& node = graph_[value];
    const bool is_chain = node.op == spv::OpAccessChain || node.op == spv::OpInBoundsAccessChain;
    if (!node.is(Node::kLive) || (!is_chain && node.op != spv::OpLoad) || graph_.operand(value, 0) != variable)
      continue;
    if (!is_chain || (position < node.count && splat_bits(graph_, graph_.operand(value, position)) == member))
      return true;
  }
  return false;
}

// Reading such an input at all makes the shader run once for each sample, even in code that a constant switches off.
void ModuleWriter::keep_per_sample_loads(const Entry& entry) {
  const Value head = graph_.bodies[graph_[context_.bindings[program_.functions[entry.function].id]].link].head;
  for (const auto [id, member] : entry.per_sample_inputs) {
    Value pointer = walker_.global(id);
    if (member != Annotation::kWhole) context_.spend(graph_.size() / 16);
    if (is_read(pointer, member)) continue;
    const Value first = std::exchange(graph_[head].next, 0);
    graph_.tail = graph_.parent = head;
    graph_.location = 0;
    Value type = graph_.info_of(pointer).element;
    if (member != Annotation::kWhole) {
      const Value index_type = uint_type(graph_, program_);
      std::vector<Value> chain{pointer};
      for (; graph_.info(type).kind == TypeKind::kArray; type = graph_.info(type).element)
        chain.push_back(make_scalar(graph_, index_type, 0));
      chain.push_back(make_scalar(graph_, index_type, member));
      type = graph_.member_type(type, member);
      if (type == 0) refuse("a decoration names a member that its block does not have");
      pointer = graph_.append_unrooted({.op = spv::OpAccessChain,
                                        .type = pointer_type(graph_, program_, spv::StorageClassInput, type),
                                        .operands = chain});
    }
    const Value load = graph_.append_unrooted({.op = spv::OpLoad, .type = type, .operands = std::array{pointer}});
    graph_[load].next = first;
    liveness_.keep(load);
  }
}

// Other stages, and the pipeline's state, depend on what is declared. Resources and private memory matter only if used.
void ModuleWriter::keep_interface(const Entry& entry) {
  for (const Id id : entry.interface) {
    const Word storage_class = program_.defining(id)[3];
    if (storage_class == spv::StorageClassInput || storage_class == spv::StorageClassOutput ||
        (storage_class == spv::StorageClassWorkgroup && program_.has_aliased_workgroup_memory)) {
      liveness_.keep(walker_.global(id));
    }
  }
}

// The decoration overrides LocalSize, so it gets a constant of its own, which no equal one is merged with.
void ModuleWriter::keep_workgroup_size(Id id) {
  const Value value = walker_.global(id);
  const Node node = graph_[value];
  if (has_own_decorations(node.traits) && node.source == id) return liveness_.keep(value);
  const std::vector<Word> operands(graph_.operands(value).begin(), graph_.operands(value).end());
  liveness_.keep(graph_.declare({.op = node.op,
                                 .type = node.type,
                                 .operands = operands,
                                 .mask = node.mask,
                                 .traits = Traits::kAnnotated,
                                 .source = id}));
}

Value ModuleWriter::keep_instruction(Offset offset) {
  const InstructionView source = program_.at(offset);
  const IdMask mask = program_.id_mask(source);
  std::vector<Word> operands(source.operands().begin(), source.operands().end());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (is_id(mask, i)) operands[i] = walker_.global(operands[i]);
  }
  const Value value = graph_.make_global({.op = source.opcode(), .operands = operands, .mask = mask}, 0);
  liveness_.keep(value);
  return value;
}

void ModuleWriter::mark_live() {
  std::unordered_set<Id> functions;
  for (const std::size_t index : entries_) {
    const Id function = program_.functions[program_.entries[index].function].id;
    functions.insert(function);
    liveness_.keep(context_.bindings[function]);
  }
  if (!context_.options.entry_point) {
    for (const Id id : program_.exports) liveness_.keep(context_.bindings[id]);
  }
  for (const std::size_t index : entries_) keep_per_sample_loads(program_.entries[index]);
  for (const std::size_t index : entries_) keep_interface(program_.entries[index]);
  for (const Id id : program_.pinned) liveness_.keep(walker_.global(id));
  for (const Id id : program_.workgroup_sizes) keep_workgroup_size(id);
  for (const Offset offset : program_.execution_modes) {
    if (functions.contains(program_.at(offset)[1])) execution_modes_.push_back(keep_instruction(offset));
  }
  if (!context_.options.strip_debug) {
    for (const Offset offset : program_.sources) {
      if (program_.at(offset).opcode() != spv::OpString) sources_.push_back(keep_instruction(offset));
    }
  }
  liveness_.keep_possible();
  keep_metadata(context_, walker_, liveness_);
}

bool ModuleWriter::is_specializable() const {
  return (context_.options.keep_unset || program_.has_data_spec_constants) &&
         std::ranges::any_of(graph_.globals.from(0), [&](Value value) {
           const Node& node = graph_[value];
           return node.is(Node::kLive) && (is_spec_scalar(node.op) || node.op == newer::OpSpecConstantDataKHR);
         });
}

std::vector<Word> ModuleWriter::write() {
  Writer writer(context_);
  Sections sections;
  for (const Offset offset : program_.preamble) write_words(sections.preamble, program_.at(offset).words());
  write_globals(graph_, writer, sections);
  write_functions(context_, writer, sections);
  write_words(sections.entries, program_.at(program_.memory_model).words());
  for (const std::size_t index : entries_)
    write_entry_point(context_, program_.entries[index], writer, sections.entries);
  for (const Value mode : execution_modes_) writer.write(sections.entries, mode);
  for (const Value source : sources_)
    writer.write(graph_[source].op == spv::OpModuleProcessed ? writer.names : sections.sources, source);
  if (writer.bound() > kMaxIdBound) throw Overreach{"it would need more ids than SPIR-V's limit"};

  const std::array order{&sections.preamble, &sections.imports,   &sections.entries, &sections.sources,
                         &writer.names,      &writer.decorations, &sections.globals, &sections.code};
  std::vector<Word> words;
  words.reserve(std::transform_reduce(order.begin(), order.end(), std::size_t{kHeaderWords}, std::plus(),
                                      std::mem_fn(&Section::size)));
  // The generator stays, since drivers work around some generators' faults.
  words = {spv::MagicNumber, program_.version(), program_.words[2], writer.bound(), 0};
  for (const Section* section : order) words.insert(words.end(), section->from(0).begin(), section->from(0).end());
  return words;
}

}  // namespace whittle
