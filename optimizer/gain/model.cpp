#include "gain/model.h"

#include <functional>
#include <numeric>

#include "gain/shape.h"
#include "gain/weights.h"

namespace whittle::optimizer {

namespace {

// A step costs a driver about a hundred times what it costs the walk.
constexpr std::size_t kMaxWorkPerStep = 10;
// These let a small shader unroll a loop or two.
constexpr std::size_t kSpareSteps = 256;
constexpr std::size_t kSpareWork = 16'000;

// Keeps the weighted sum from overflowing.
constexpr std::uint64_t kLargestMeasure = std::uint64_t{1} << 32U;
// Measures that are products are counted in thousands, so that their weights are whole nanoseconds.
constexpr std::uint64_t kProductUnit = 1000;
// In longer shaders, a variable lives in only a part of the blocks.
constexpr std::size_t kMostVisitedBranches = 256;
// SPIRV-Tools' validator takes about 50 ms for this much.
constexpr std::uint64_t kMostNesting = 400'000;

constexpr std::size_t position_of_measure(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(kMeasureNames, name) - kMeasureNames.begin());
}

bool pays(const Measures& measures, const Weights& weights) {
  const auto weigh = [](std::uint64_t measure, std::int64_t weight) {
    return static_cast<std::int64_t>(std::min(measure, kLargestMeasure)) * weight;
  };
  return std::inner_product(measures.begin(), measures.end(), weights.nanoseconds.begin(), std::int64_t{0}, std::plus(),
                            weigh) > 0;
}

}  // namespace

bool GainModel::is_worth_unrolling(std::size_t nodes, std::size_t work) const {
  return nodes <= input_steps_ + kSpareSteps && work <= kMaxWorkPerStep * input_steps_ + kSpareWork;
}

Measures GainModel::measure(const Contents& contents, const Options& options) const {
  const std::size_t walked = std::min(tally_.steps, input_steps_);
  const std::size_t called = std::min(tally_.called_steps, input_steps_ - walked);
  const Shape shape = measure_shape(contents.graph);
  return {contents.program.words.size(),
          input_steps_ - walked - called,
          walked,
          tally_.local_accesses,
          tally_.calls,
          std::uint64_t{tally_.local_accesses} * std::min(tally_.branches, kMostVisitedBranches) / kProductUnit,
          tally_.removed_loops,
          std::uint64_t{tally_.removed_loops} * walked / kProductUnit,
          tally_.array_parts,
          options.beside_a_rewrite ? 0U : 1U,
          contents.live_count,
          called,
          contents.phi_operands,
          tally_.counted_nests,
          shape.span / kProductUnit,
          shape.nesting};
}

std::optional<Refusal> find_objection(const Measures& measures, const Options& options) {
  constexpr std::size_t kNesting = position_of_measure("nesting");
  if (measures[kNesting] > kMostNesting)
    return Refusal{Cause::kLittleGain, "it is nested so deeply that validating it would stall"};
  const auto forbids = [&](const Weights& weights) {
    return (options.compiler == Compiler::kUnknown || options.compiler == weights.compiler) && !pays(measures, weights);
  };
  if (options.only_if_gain && std::ranges::any_of(kWeights, forbids))
    return Refusal{Cause::kLittleGain, "the driver would save too little to repay validation"};
  return std::nullopt;
}

}  // namespace whittle::optimizer
