#include "specialize/specialize.h"

#include <utility>

#include "analyse/print.h"
#include "emit/module_writer.h"
#include "inspect/silent_fragment.h"
#include "inspect/trace.h"
#include "ir/print.h"
#include "specialize/pruner.h"
#include "specialize/wide_phis.h"
#include "verify/verify.h"

namespace whittle::optimizer {
namespace {

// Keeping one variable in memory can make another's index unknown, and so on; after this many walks all are kept.
constexpr int kMaxWalks = 6;

// What is given up, in turn, where a walk overreaches. With all of it, the output has the input's shape.
constexpr std::array kRetreats{bit(Transformation::kUnroll) | bit(Transformation::kInline),
                               bit(Transformation::kVariables), bit(Transformation::kBranches)};

bool has_spec_constants(const Graph& graph) {
  return std::ranges::any_of(graph.globals.all(), [&](Value value) {
    const Node& node = graph[value];
    return node.is(Node::kLive) && (is_spec_scalar(node.op) || node.op == newer::OpSpecConstantDataKHR);
  });
}

void give_up(Result& result, Result::Status status, Refusal why) {
  result.status = status;
  result.cause = why.cause;
  result.reason = std::move(why.reason);
  result.words.clear();
  if (status == Result::Status::kRefused) result.read_inputs.reset();
}

void write_output(const Contents& contents, const Options& options, Result& result) {
  const bool verifies = options.verify || kAlwaysVerifies;
  std::optional<std::string> fault = verifies ? find_fault_in_graph(contents.graph) : std::nullopt;
  if (!fault) result.words = write_module(contents, !options.strip_debug);
  if (!fault && verifies) fault = find_fault_in_output(result.words);
  if (!fault) result.drops_outputs = contents.drops_outputs;
  if (fault) give_up(result, Result::Status::kRefused, {Cause::kUnsound, std::move(*fault)});
}

// Nothing if the walk has changed the plan.
std::optional<Result> walk_once(const Program& program, const Options& options, Plan& plan) {
  Context context(program, options, plan);
  Walker walker(context);
  Pruner pruner(context, walker);
  walker.walk_functions();
  const Contents contents = pruner.prune();

  Result result{.status = Result::Status::kOptimized, .read_inputs = contents.read_inputs};
  result.specializable = (options.keep_unset || program.has_data_spec_constants) && has_spec_constants(context.graph);
  for (const std::size_t entry : contents.entries) {
    if (std::optional<SilentFragment> silent = find_silent_fragment(contents, entry))
      result.silent_fragments.push_back(std::move(*silent));
  }
  if (plan.is_tunable) walker.inlining().choose_shared_functions(contents.live_count);
  if (plan.is_tunable) avoid_wide_phis(contents, plan);
  walker.array_loops().learn_from_walk();
  // Keeping more variables in memory only adds to the output, so a walk that shows no gain need not be repeated,
  // unless it has something to report.
  if (options.only_if_gain || options.only_if_quick_to_validate)
    result.measures = context.gain.measure(contents, options);
  std::optional<Refusal> objection = result.measures ? find_objection(*result.measures, options) : std::nullopt;
  const bool is_final =
      objection && !plan.promises_better && result.silent_fragments.empty() && !result.read_inputs && !options.trace;
  if (std::exchange(plan.changed, false) && !is_final) return std::nullopt;

  if (options.trace) result.reached = reached_instructions(program, std::move(walker.reached()));
  if (options.dump_ir)
    result.ir =
        "; The input, as steps\n" + print_steps(program) + "\n; The output, as a graph\n" + print_graph(context.graph);
  if (objection) {
    give_up(result, Result::Status::kNoGain, std::move(*objection));
  } else {
    write_output(contents, options, result);
  }
  return result;
}

}  // namespace

Result specialize(const Program& program, const Options& options) {
  // Learning of these from a walk would take a second one.
  Plan plan{.disabled = options.disabled,
            .variables_in_memory = {program.result_pointers.begin(), program.result_pointers.end()}};
  std::size_t retreats = 0;
  for (int walks = 1;; ++walks) {
    plan.is_tunable = walks == 1;
    plan.promises_better = false;
    plan.is_exhausted = walks > kMaxWalks;
    if (plan.is_exhausted) plan.disabled |= bit(Transformation::kVariables);
    try {
      if (std::optional<Result> result = walk_once(program, options, plan)) return std::move(*result);
    } catch (const Overreach& overreach) {
      // A walk that went on with a variable wrongly in slots proves nothing.
      if (std::exchange(plan.changed, false)) continue;
      if (retreats == kRetreats.size()) refuse(Cause::kOverLimit, overreach.reason);
      plan.disabled |= kRetreats.at(retreats++);
    }
  }
}

}  // namespace whittle::optimizer
