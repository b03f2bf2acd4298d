#include "analyse/sample_shading.h"

#include <map>
#include <set>

namespace whittle::optimizer {
namespace {

// Entry points that share their functions each read them again.
constexpr std::size_t kMaxReadings = 32;
constexpr std::size_t kFreeSteps = 1'000'000;
constexpr std::size_t kMaxArrayDepth = 255;

struct Candidate {
  std::size_t array_depth = 0;  // around its block
  std::vector<Word> members;    // those that are per sample, or just Annotation::kWhole
};

bool is_per_sample(const Program& program, Id id) { return program.definition(id).is(Definition::kPerSample); }

Candidate describe_input(const Program& program, Id id) {
  const InstructionView variable = program.defining(id);
  if (variable.opcode() != spv::OpVariable || variable[3] != spv::StorageClassInput) return {};
  const InstructionView pointer = program.defining(variable.type());
  if (pointer.opcode() != spv::OpTypePointer) return {};
  if (is_per_sample(program, id)) return {.members = {Annotation::kWhole}};
  Candidate candidate;
  Id block = pointer.id(3);
  for (; program.defining(block).opcode() == spv::OpTypeArray && candidate.array_depth < kMaxArrayDepth;
       ++candidate.array_depth)
    block = program.defining(block).id(2);
  if (!is_per_sample(program, block)) return {};
  program.for_each_decoration(block, [&](Word member, Words decoration) {
    if (forces_sample_shading(decoration)) candidate.members.push_back(member);
  });
  return candidate;
}

// The member of the block that a step's first operand leads to; Annotation::kWhole if it may be any.
Word member_named(const Program& program, const Step& step, std::size_t array_depth) {
  const InstructionView chain = program.at(step.offset);
  if (!is_typed_chain(chain.opcode()) || chain.operands().size() <= array_depth + 1) return Annotation::kWhole;
  const InstructionView index = program.defining(Id(chain.operands()[array_depth + 1]));
  return index.opcode() == spv::OpConstant ? index[3] : Annotation::kWhole;
}

std::set<PerSampleInput> find_named(const Program& program, FunctionIndex entry,
                                    const std::map<Id, Candidate>& candidates, std::size_t& budget) {
  std::set<PerSampleInput> named;
  std::set<FunctionIndex> seen{entry};
  for (std::vector<FunctionIndex> waiting{entry}; !waiting.empty();) {
    const Function& function = program.functions[waiting.back()];
    waiting.pop_back();
    for (const Step& step : program.steps_of(function)) {
      if (budget-- == 0) refuse(Cause::kOverLimit, "too many of its entry points have per-sample inputs");
      if (step.kind == StepKind::kDebug) continue;
      if (step.kind == StepKind::kCall && seen.insert(step.callee()).second) waiting.push_back(step.callee());
      program.for_each_id_in(step, [&](Id id) {
        const auto found = candidates.find(id);
        if (found == candidates.end()) return;
        const Word used = step.kind == StepKind::kAccessChain ? member_named(program, step, found->second.array_depth)
                                                              : Annotation::kWhole;
        for (const Word member : found->second.members) {
          if (member == used || member == Annotation::kWhole || used == Annotation::kWhole) named.insert({id, member});
        }
      });
    }
  }
  return named;
}

}  // namespace

void find_per_sample_inputs(Program& program) {
  std::size_t budget = kMaxReadings * program.steps.size() + kFreeSteps;
  for (Entry& entry : program.entries) {
    std::map<Id, Candidate> candidates;
    for (const Id id : entry.interface) {
      if (Candidate candidate = describe_input(program, id); !candidate.members.empty())
        candidates[id] = std::move(candidate);
    }
    if (candidates.empty()) continue;
    const std::set<PerSampleInput> named = find_named(program, entry.function, candidates, budget);
    entry.per_sample_inputs.assign(named.begin(), named.end());
  }
}

}  // namespace whittle::optimizer
