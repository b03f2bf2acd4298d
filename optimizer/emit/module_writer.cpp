#include "emit/module_writer.h"

#include <functional>
#include <numeric>
#include <unordered_set>

#include "emit/function_writer.h"

namespace whittle::optimizer {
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
  for (const Value value : graph.globals.all()) {
    const Node& node = graph[value];
    if (!node.is(Node::kLive)) continue;
    if (node.is(Node::kForwardDeclared) && announced.insert(value).second) {
      write_instruction(sections.globals, spv::OpTypeForwardPointer, writer.id_of(value),
                        graph.literal_operand(value, 0));
      continue;
    }
    if (node.location != kNone) writer.write(sections.globals, graph.operand(node.location, 0));
    writer.write(node.op == spv::OpExtInstImport ? sections.imports
                 : node.op == spv::OpString      ? sections.sources
                                                 : sections.globals,
                 value);
    if (node.location != kNone) write_instruction(sections.globals, spv::OpNoLine);
  }
}

// Whether a non-semantic instruction must follow the functions, as it may name them.
bool follows_functions(const Contents& contents, Value metadata) {
  const Program& program = contents.program;
  const Id id = contents.graph[metadata].source;
  return id != kNone && !program.functions.empty() &&
         program.definitions[id].offset > program.functions.front().offset &&
         !is_debug(program.set_of(program.defining(id)));
}

void write_functions(const Contents& contents, Writer& writer, Sections& sections) {
  const Graph& graph = contents.graph;
  const auto write_metadata = [&](bool late) {
    for (const Value value : graph.metadata) {
      if (graph[value].is(Node::kLive) && follows_functions(contents, value) == late)
        writer.write(sections.code, value);
    }
  };
  write_metadata(false);
  FunctionWriter functions(contents, writer, sections.code);
  for (const bool is_defined : {false, true}) {
    for (const Body& body : graph.bodies) {
      if (graph[body.function].is(Node::kLive) && (body.head != kNone) == is_defined) functions.write(body);
    }
  }
  write_metadata(true);
}

void write_entry_point(const Contents& contents, const Entry& entry, Writer& writer, Section& section) {
  const Words source = contents.program.at(entry.offset).words();
  const std::uint32_t start = section.size();
  write_words(section, source.first(source.size() - entry.interface.size()));
  section[start + 2] = writer.id_of(contents.function_of(entry)).number();
  for (const Id id : entry.interface) {
    const Value variable = contents.bindings[id];
    if (variable != kNone && contents.graph[variable].is(Node::kLive)) section.push(writer.id_of(variable).number());
  }
  finish_instruction(section, start, spv::OpEntryPoint);
}

}  // namespace

std::vector<Word> write_module(const Contents& contents, bool keeps_names) {
  const Program& program = contents.program;
  Writer writer(contents, keeps_names);
  Sections sections;
  for (const Offset offset : program.preamble) write_words(sections.preamble, program.at(offset).words());
  write_globals(contents.graph, writer, sections);
  write_functions(contents, writer, sections);
  write_words(sections.entries, program.at(program.memory_model).words());
  for (const std::size_t index : contents.entries)
    write_entry_point(contents, program.entries[index], writer, sections.entries);
  for (const Value mode : contents.execution_modes) writer.write(sections.entries, mode);
  for (const Value source : contents.sources)
    writer.write(contents.graph[source].op == spv::OpModuleProcessed ? writer.names : sections.sources, source);

  const std::array order{&sections.preamble, &sections.imports,   &sections.entries, &sections.sources,
                         &writer.names,      &writer.decorations, &sections.globals, &sections.code};
  std::vector<Word> words;
  words.reserve(
      std::transform_reduce(order.begin(), order.end(), kSpirvHeaderWords, std::plus(), std::mem_fn(&Section::size)));
  // The generator stays, since drivers work around some generators' faults.
  words = {spv::MagicNumber, program.version(), program.words[kGeneratorWord], writer.bound(), 0};
  for (const Section* section : order) words.insert(words.end(), section->all().begin(), section->all().end());
  return words;
}

}  // namespace whittle::optimizer
