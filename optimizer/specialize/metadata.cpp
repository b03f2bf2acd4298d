#include "specialize/metadata.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <map>
#include <utility>

namespace whittle::optimizer {
namespace {

bool is_debug_instruction(const Program& program, InstructionView source) { return is_debug(program.set_of(source)); }

class Completion {
 public:
  Completion(Context& context, Walker& walker)
      : context_(context), graph_(context.graph), program_(context.program), walker_(walker) {}

  void run() {
    for (const Value value : graph_.metadata) {
      if (graph_[value].source != kNone && is_none(program_.defining(graph_[value].source))) {
        nones_.try_emplace(program_.defining(graph_[value].source).id(3), value);
      }
    }
    for (const Value value : graph_.metadata) {
      if (graph_[value].source != kNone) complete(value);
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
    Value& none = nones_[source.id(3)];
    if (none != kNone) return none;
    const std::array operands =
        operand_list(walker_.global(source.id(3)), literal(NonSemanticShaderDebugInfo100DebugInfoNone));
    return none = graph_.make_global(
               {.op = spv::OpExtInst, .type = walker_.global(source.type()), .operands = operands, .mask = kExtInstIds},
               Node::kHasResult | Node::kMetadata);
  }

  // kNone if it is gone.
  Value surviving(Id id) {
    const Word opcode = program_.defining(id).opcode();
    const Value bound = context_.bindings[id];
    if (is_extended(opcode)) return bound < graph_.end() && graph_[bound].is(Node::kMetadata) ? bound : kNone;
    if (program_.definitions[id].is(Definition::kInFunction)) return kNone;
    if (opcode == spv::OpFunction || is_variable(opcode)) return graph_[bound].is(Node::kLive) ? bound : kNone;
    return walker_.global(id);
  }

  void drop(Value value) {
    if (graph_[value].is(Node::kLive))
      refuse(Cause::kNotUnderstood, "code names a non-semantic instruction whose subject is gone");
    if (std::exchange(graph_[value].op, kOpNothing) != kOpNothing) dropped_.push_back(value);
  }

  void complete(Value value) {
    const InstructionView source = program_.defining(graph_[value].source);
    const IdMask mask = program_.id_mask(source);
    std::vector<Operand> operands(source.operands().size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      operands[i] = literal(source.operands()[i]);
      if (!mask.is_id(i)) continue;
      operands[i] = surviving(Id(source.operands()[i]));
      if (operands[i] == kNone && !is_debug_instruction(program_, source)) return drop(value);
      if (operands[i] == kNone) operands[i] = none_like(source);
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

void complete_metadata(Context& context, Walker& walker) {
  if (!context.graph.metadata.empty()) Completion(context, walker).run();
}

}  // namespace whittle::optimizer
