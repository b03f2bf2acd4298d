// The two debug sets number the instructions that they share alike, and differ in whether numbers are ids.
#include "specialize/debug_info.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <utility>

namespace whittle::optimizer {
namespace {

bool numbers_are_ids(const Context& context, Value instruction) {
  return context.program.set(context.graph[context.graph.operand(instruction, 0)].source) ==
         InstructionSet::kShaderDebug;
}

}  // namespace

DebugInfo::DebugInfo(Context& context, Globals& globals)
    : context_(context),
      graph_(context.graph),
      program_(context.program),
      globals_(globals),
      declarations_(program_.definitions.size()) {}

// The instruction at `offset`, whose operands are all global.
Value DebugInfo::copy(Offset offset) {
  const InstructionView source = program_.at(offset);
  const IdMask mask = program_.id_mask(source);
  const std::vector<Operand> operands = globals_.resolve_all(source.operands(), mask);
  const Value type = source.type() != kNone ? globals_.resolve(source.type()) : kNone;
  return graph_.make_global({.op = source.opcode(), .type = type, .operands = operands, .mask = mask},
                            type != kNone ? Node::kHasResult : 0);
}

Value DebugInfo::line_node(Offset offset) {
  if (offset == kNone) return kNone;
  Value& line = lines_[offset];
  if (line == kNone) line = copy(offset);
  return line;
}

Value DebugInfo::make_inlined_at(Value like, Operand line, Value scope, Value outer) {
  constexpr Word kNumber = NonSemanticShaderDebugInfo100DebugInlinedAt;
  const std::array operands = operand_list(graph_.operand(like, 0), literal(kNumber), line, scope, outer);
  graph_.metadata.push_back(graph_.make_global(
      {.op = spv::OpExtInst,
       .type = graph_.type_of(like),
       .operands = Operands(operands).first(outer != kNone ? 5 : 4),
       .mask = numbers_are_ids(context_, like) ? kExtInstIds : grammar::opencl_debug_id_mask(kNumber)},
      Node::kHasResult | Node::kMetadata));
  return graph_.metadata.back();
}

// A copy of a chain of DebugInlinedAt from the input, which goes on to the call that is being inlined.
Value DebugInfo::extend_inlined_at(Value like, Id chain) {
  std::vector<Words> links;
  for (; chain != kNone; chain = links.back().size() > 4 ? Id(links.back()[4]) : kNone) {
    context_.spend(16);
    links.push_back(program_.defining(chain).operands());
    if (program_.defining(chain).opcode() != spv::OpExtInst || links.back().size() < 4)
      refuse("a DebugInlinedAt is malformed");
  }
  Value outer = inlined_at_;
  for (; !links.empty(); links.pop_back()) {
    const Words link = links.back();
    outer = make_inlined_at(like,
                            numbers_are_ids(context_, like) ? Operand(globals_.resolve(Id(link[2]))) : literal(link[2]),
                            globals_.resolve(Id(link[3])), outer);
  }
  return outer;
}

Value DebugInfo::scope_node(Offset offset) {
  if (offset == kNone) return kNone;
  Value& scope = scopes_[std::uint64_t{offset.number()} << 32U | inlined_at_.number()];
  if (scope != kNone) return scope;
  const Words source = program_.at(offset).operands();
  if (source.size() < 3) refuse("a DebugScope names no scope");
  scope = copy(offset);
  if (inlined_at_ != kNone) {
    const Value inlined_at = extend_inlined_at(scope, source.size() > 3 ? Id(source[3]) : kNone);
    const std::array operands =
        operand_list(graph_.operand(scope, 0), literal(source[1]), graph_.operand(scope, 2), inlined_at);
    scope = graph_.make_global(
        {.op = spv::OpExtInst, .type = graph_.type_of(scope), .operands = operands, .mask = kExtInstIds});
  }
  return scope;
}

void DebugInfo::locate(StepIndex step) {
  const Location location = program_.locations[step];
  if (location == current_ && graph_.location != kNone) return;
  current_ = location;
  graph_.location = graph_.make_global(
      {.op = kOpLocation, .operands = std::array<Operand, 2>{line_node(location.line), scope_node(location.scope)}}, 0);
}

Value DebugInfo::location_of_global(Id id) {
  const auto found = std::ranges::lower_bound(program_.global_lines, id, {}, &std::pair<Id, Offset>::first);
  if (found == program_.global_lines.end() || found->first != id) return kNone;
  return graph_.make_global({.op = kOpLocation, .operands = operand_list(line_node(found->second), kNone)}, 0);
}

void DebugInfo::start_function() {
  for (const auto& [variable, declaration] : hidden_) declarations_.at(variable) = kNone;
  hidden_.clear();
}

void DebugInfo::enter_call() {
  calls_.push_back({.outer_inlined_at = inlined_at_, .first_hidden = hidden_.size()});
  graph_.location = kNone;
  if (current_.scope == kNone) return;
  const Value scope = scope_node(current_.scope);
  // The line is the second operand of OpLine, and the second of DebugLine after the set and the instruction.
  std::uint64_t number = 0;
  if (const Value line = line_node(current_.line); graph_[line].op == spv::OpLine) {
    number = graph_.literal_operand(line, 1);
  } else if (graph_[line].count > 3) {
    number = bits_of(graph_, graph_.operand(line, 3));
  }
  const Operand line = numbers_are_ids(context_, scope)
                           ? Operand(make_scalar(graph_, uint_type(graph_, program_), number))
                           : literal(static_cast<Word>(number));
  inlined_at_ = make_inlined_at(scope, line, graph_.operand(scope, 2),
                                graph_[scope].count > 3 ? graph_.operand(scope, 3) : kNone);
}

void DebugInfo::leave_call() {
  for (; hidden_.size() > calls_.back().first_hidden; hidden_.pop_back())
    declarations_.at(hidden_.back().first) = hidden_.back().second;
  inlined_at_ = calls_.back().outer_inlined_at;
  calls_.pop_back();
  graph_.location = kNone;
}

// It must be in the function's first block, which a call that was inlined before it may have ended.
void DebugInfo::define_function(const Instruction& instruction, Value head) {
  const Value definition = graph_.make(instruction, Node::kHasResult);
  graph_[definition].parent = head;
  graph_[definition].next = std::exchange(graph_[head].next, definition);
  if (graph_.tail == head) graph_.tail = definition;
  graph_.roots.push({definition, Root::kIfPossible});
}

void DebugInfo::describe(const Instruction& instruction) {
  const Operands operands = instruction.operands;
  if (operands[1].literal() == NonSemanticShaderDebugInfo100DebugDeclare && operands.size() >= 5) {
    const Value pointer = operands[3];
    if (graph_[pointer].op == kOpSlotPointer) {
      if (!graph_[pointer].is(Node::kGlobal)) return;
      const Value declaration = graph_.make_global(instruction);
      const Id variable = graph_[pointer].source;
      hidden_.emplace_back(variable, std::exchange(declarations_.at(variable), declaration));
      return;
    }
    // An inlined parameter may stand for a pointer of a kind that cannot be declared.
    if (graph_[pointer].op != spv::OpVariable && graph_[pointer].op != spv::OpFunctionParameter) return;
  }
  graph_.append_debug(instruction);
}

void DebugInfo::assign(Id variable, Words path, Value value) {
  const Value declaration = declarations_[variable];
  std::vector<Operand> operands(graph_.operands(declaration).begin(), graph_.operands(declaration).end());
  operands[1] = literal(NonSemanticShaderDebugInfo100DebugValue);
  operands[3] = value;
  for (const Word index : path) operands.emplace_back(make_scalar(graph_, uint_type(graph_, program_), index));
  graph_.append_debug(
      {.op = spv::OpExtInst, .type = graph_.type_of(declaration), .operands = operands, .mask = kExtInstIds});
}

}  // namespace whittle::optimizer
