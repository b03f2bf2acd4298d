#include "analyse/print.h"

#include <map>

#include "base/indented_text.h"

namespace whittle::optimizer {
namespace {

std::string name_of(Id id) { return '%' + std::to_string(id.number()); }
std::string name_of(RegionIndex region) { return 'r' + std::to_string(region.number()); }

std::string print_instruction(InstructionView instruction, IdMask mask) {
  std::string line = instruction.result() != kNone ? name_of(instruction.result()) + " = " : "";
  line += grammar::name(instruction.opcode());
  const Words operands = instruction.operands();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    line += ' ';
    line += mask.is_id(i) ? name_of(Id(operands[i])) : std::to_string(operands[i]);
  }
  return line;
}

std::string print_step(const Program& program, const Step& step) {
  const auto tested = [&] { return ' ' + name_of(program.at(step.offset).id(1)); };
  const auto opening = [&](const char* what) {
    const RegionIndex wrapper = program.regions[step.region()].wrapper;
    return name_of(step.region()) + (wrapper != kNone ? ", " + name_of(wrapper) : "") + " = " + what;
  };
  switch (step.kind) {
    case StepKind::kPhi:
      return name_of(step.slot_id()) + " = phi";
    case StepKind::kAssign:
      return "assign " + name_of(step.slot_id()) + ' ' + name_of(step.assigned());
    case StepKind::kReload:
      return "reload " + name_of(step.slot_id());
    case StepKind::kIf:
      return opening("if") + tested();
    case StepKind::kSwitch:
      return opening("switch") + tested();
    case StepKind::kLoop:
      return opening("loop");
    case StepKind::kBlock:
      return opening("block");
    case StepKind::kArmEnd:
      return "end of arm " + name_of(step.region());
    case StepKind::kExit:
      return "exit " + name_of(step.region());
    case StepKind::kEmpty:
      return "empty";
    default:
      return print_instruction(program.at(step.offset), step.mask());
  }
}

// The line that comes before the first step of each case.
std::map<StepIndex, std::string> case_headings(const Program& program) {
  std::map<StepIndex, std::string> headings;
  for (const CaseIndex index : program.case_order) {
    const Case& each = program.cases[index];
    std::string& heading = headings[each.begin] = each.wrapper != kNone ? name_of(each.wrapper) + " = case" : "case";
    for (const Word word : slice_of(program.literals, each.literals)) heading += ' ' + std::to_string(word);
    if (each.literals.count == 0) heading += " default";
  }
  return headings;
}

}  // namespace

std::string print_steps(const Program& program) {
  const std::map<StepIndex, std::string> headings = case_headings(program);
  IndentedText text;
  for (const Function& function : program.functions) {
    std::string line = "function " + name_of(function.id);
    for (const Id parameter : function.parameters) line += ' ' + name_of(parameter);
    if (const std::string name = program.name(function.id); !name.empty()) line += "  ; " + name;
    text.add_line(0, line);
    std::vector<StepIndex> ends;  // of the open regions
    for (StepIndex index = function.begin; index < function.end; ++index) {
      const Step& step = program.steps[index];
      while (!ends.empty() && ends.back() <= index) ends.pop_back();
      if (const auto heading = headings.find(index); heading != headings.end())
        text.add_line(ends.size(), heading->second);
      text.add_line(ends.size() + (step.kind == StepKind::kArmEnd && !ends.empty() ? 0 : 1), print_step(program, step));
      if (is_structure(step.kind) && step.kind != StepKind::kArmEnd && step.kind != StepKind::kExit)
        ends.push_back(program.regions[step.region()].end);
    }
  }
  return text.take();
}

}  // namespace whittle::optimizer
