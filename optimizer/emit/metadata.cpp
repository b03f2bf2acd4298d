#include "emit/metadata.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <map>
#include <utility>

namespace whittle {
namespace {

bool is_debug_instruction(const Program& program, InstructionView source) { return is_debug(program.set(source[3])); }

class Completion {
 public:
  Completion(Context& context, Walker& walker)
      : context_(context), graph_(context.graph), program_(context.program), walker_(walker) {}

  void run() {
    for (const Value value : graph_.metadata) {
      if (graph_[value].source != 0 && is_none(program_.defining(graph_[value].source))) {
        nones_.try_emplace(program_.defining(graph_[value].source)[3], value);
      }
    }
    for (const Value value : graph_.metadata) {
      if (graph_[value].source != 0) complete(value);
    }
    // Users of a dropped instruction that were completed before it was dropped.
    while (!dropped_.empty()) {
      const auto [first, last] = users_.equal_range(dropped_.back());
      dropped_.pop_back();
      std::for_each(first, last, [&](const auto& use) { drop(use.second); });
    }
    std::vector<Value> kept;
    kept.reserve(nones_.size() + graph_.metadata.size());
    for (const auto& [set, none] : nones_) kept.push_back(none);
    const std::size_t hoisted = kept.size();
    for (const Value value : graph_.metadata) {
      if (graph_[value].op != kOpNothing && std::ranges::count(std::span(kept).first(hoisted), value) == 0)
        kept.push_back(value);
    }
    graph_.metadata = std::move(kept);
  }

 private:
  [[nodiscard]] bool is_none(InstructionView source) const {
    return is_debug_instruction(program_, source) && source[4] == NonSemanticShaderDebugInfo100DebugInfoNone;
  }

  Value none_like(InstructionView source) {
    Value& none = nones_[source[3]];
    if (none != 0) return none;
    const std::array<Word, 2> operands{walker_.global(source[3]), NonSemanticShaderDebugInfo100DebugInfoNone};
    return none = graph_.make_global(
               {.op = spv::OpExtInst, .type = walker_.global(source.type()), .operands = operands, .mask = 0b1},
               Node::kHasResult | Node::kMetadata);
  }

  // 0 if it is gone.
  Value surviving(Id id) {
    const Word opcode = program_.defining(id).opcode();
    const Value bound = context_.bindings[id];
    if (opcode == spv::OpExtInst || opcode == spv::OpExtInstWithForwardRefsKHR) {
      return bound < graph_.size() && graph_[bound].is(Node::kMetadata) ? bound : 0;
    }
    if (opcode == spv::OpFunction || opcode == spv::OpVariable || opcode == spv::OpUntypedVariableKHR) {
      return graph_[bound].is(Node::kLive) && (program_.definitions[id].flags & Definition::kInFunction) == 0 ? bound
                                                                                                              : 0;
    }
    return (program_.definitions[id].flags & Definition::kInFunction) == 0 ? walker_.global(id) : 0;
  }

  void drop(Value value) {
    if (graph_[value].is(Node::kLive))
      refuse(Cause::kNotUnderstood, "code names a non-semantic instruction whose subject is gone");
    if (std::exchange(graph_[value].op, kOpNothing) != kOpNothing) dropped_.push_back(value);
  }

  void complete(Value value) {
    const InstructionView source = program_.defining(graph_[value].source);
    const IdMask mask = program_.id_mask(source);
    std::vector<Word> operands(source.operands().begin(), source.operands().end());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!is_id(mask, i)) continue;
      operands[i] = surviving(operands[i]);
      if (operands[i] == 0 && !is_debug_instruction(program_, source)) return drop(value);
      if (operands[i] == 0) operands[i] = none_like(source);
      if (graph_[operands[i]].is(Node::kMetadata)) users_.emplace(operands[i], value);
    }
    const Value type = walker_.global(source.type());
    graph_[value].type = type;
    graph_.set_operands(value, operands, mask);
    // Its operands were not known when code made it live.
    graph_[value].flags &= ~Node::kLive;
  }

  Context& context_;
  Graph& graph_;
  const Program& program_;
  Walker& walker_;
  std::map<Id, Value> nones_;  // by instruction set
  std::unordered_multimap<Value, Value> users_;
  std::vector<Value> dropped_;
};

}  // namespace

void declare_metadata(Context& context) {
  for (const Offset offset : context.program.metadata) {
    const InstructionView source = context.program.at(offset);
    if (context.options.strip_debug && is_debug_instruction(context.program, source)) continue;
    const Value value = context.graph.make_global({.op = source.opcode(), .source = source.result()},
                                                  Node::kHasResult | Node::kMetadata);
    context.graph.metadata.push_back(context.bindings.at(source.result()) = value);
  }
}

void keep_metadata(Context& context, Walker& walker, Liveness& liveness) {
  if (context.graph.metadata.empty()) return;
  Completion(context, walker).run();
  for (const Value value : context.graph.metadata) {
    // A DebugInlinedAt of the walk's making is live already, if any code is left that needs it.
    if (context.graph[value].source != 0) liveness.keep(value);
  }
}

bool follows_functions(const Context& context, Value metadata) {
  const Program& program = context.program;
  const Id id = context.graph[metadata].source;
  return id != 0 && !program.functions.empty() && program.definitions[id].offset > program.functions[0].offset &&
         !is_debug_instruction(program, program.defining(id));
}

}  // namespace whittle
