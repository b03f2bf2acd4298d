// Random control flow, written as SPIR-V rather than by a front end, and executed before and after the optimizer.
// Each round of --gtest_repeat takes new seeds.
#include <gtest/gtest.h>
#include <whittle/validate.h>

#include "interpreter.h"
#include "program.h"
#include "support/lavapipe.h"

namespace whittle::test::control_flow {
namespace {

const Rules kRules{.environment = SPV_ENV_VULKAN_1_1};

struct Trial {
  explicit Trial(std::uint64_t seed) : random(seed), text(generate_program(random)), input(assemble(text).words) {
    for (std::uint32_t id = 0; id < kSpecConstants; ++id)
      values.push_back({id, random.below(id < kSpecConstants / 2 ? 2 : 4)});
  }

  // Throws unless the input and the output are valid.
  [[nodiscard]] gpu::Words optimize(const Options& options) const {
    if (const auto fault = find_fault(input, kRules)) throw std::runtime_error("invalid input: " + *fault);
    const Result result = Module::analyse(input).specialize(options);
    if (result.status != Result::Status::kOptimized) throw std::runtime_error("refused: " + result.reason);
    if (const auto fault = find_fault(result.words, kRules)) throw std::runtime_error("invalid output: " + *fault);
    return result.words;
  }

  gpu::Words make_data() {
    gpu::Words data(kDataWords);
    for (std::uint32_t& word : data) word = random.word();
    return data;
  }

  Random random;
  std::string text;
  gpu::Words input;
  std::vector<SpecValue> values;
};

TEST(RandomControlFlow, KeepsItsMeaning) {
  static std::uint64_t seed = 0;
  for (int program = 0; program < 600; ++program) {
    Trial trial(++seed);
    Options options{.keep_unset = trial.random.percent(25), .verify = true};
    if (!options.keep_unset) options.values = trial.values;
    if (trial.random.percent(30)) options.disabled = 1U << trial.random.below(kTransformationNames.size());
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", disabled " << options.disabled << "\n" << trial.text);
    gpu::Words output;
    ASSERT_NO_THROW(output = trial.optimize(options));
    for (int run = 0; run < 8; ++run) {
      const gpu::Words data = trial.make_data();
      ASSERT_EQ(interpret(output, trial.values, data), interpret(trial.input, trial.values, data));
    }
  }
}

TEST(RandomControlFlow, ADriverAgreesWithTheInterpreter) {
  static std::uint64_t seed = 0;
  for (int program = 0; program < 30; ++program) {
    Trial trial(++seed);
    const gpu::Words data = trial.make_data();
    ASSERT_EQ(gpu::run_compute(lavapipe(), trial.optimize({.values = trial.values}), data),
              interpret(trial.input, trial.values, data))
        << "seed " << seed << "\n"
        << trial.text;
  }
}

}  // namespace
}  // namespace whittle::test::control_flow
