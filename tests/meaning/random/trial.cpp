#include "trial.h"

#include <fmt/format.h>
#include <whittle/instructions.h>
#include <whittle/optimizer.h>
#include <whittle/validate.h>

#include <spirv/unified1/spirv.hpp>

#include "../../optimizer/debug_lines.h"
#include "gpu/compute.h"
#include "random.h"
#include "support/compiler.h"
#include "support/files.h"

namespace whittle::test {
namespace {

const Rules kRules{.environment = SPV_ENV_VULKAN_1_3, .local_size_id = true};

struct Variation {
  CompileOptions compile;
  bool dont_inline = false;
  bool strip_debug = false;
  std::uint32_t disabled = 0;
  // With a number, only that many of the values are frozen, and the driver gets the rest.
  std::optional<std::size_t> frozen;
  // The optimizer gets its own output as well.
  bool twice = false;
};

Variation choose_variation(Random& random, std::size_t values) {
  constexpr unsigned kVersions[] = {0, 3, 3, 5, 6};
  Variation variation{.compile = {.spirv_minor = random.pick(kVersions)},
                      .dont_inline = random.percent(15),
                      .strip_debug = random.percent(50)};
  if (random.percent(10)) variation.compile.debug = random.percent(50) ? DebugInfo::kLines : DebugInfo::kNonSemantic;
  if (random.percent(25)) variation.disabled = 1U << random.below(kTransformationNames.size());
  if (random.percent(3)) variation.disabled = random.below(1U << kTransformationNames.size());
  if (random.percent(12)) variation.frozen = random.below(values + 1);
  variation.twice = random.percent(8);
  return variation;
}

std::string describe(const Variation& variation) {
  std::vector<std::string_view> disabled;
  for (std::size_t index = 0; index < kTransformationNames.size(); ++index) {
    if ((variation.disabled >> index & 1U) != 0) disabled.push_back(kTransformationNames.at(index));
  }
  return fmt::format("strip_debug={} disabled={} keep_unset={} twice={}", variation.strip_debug,
                     fmt::join(disabled, ","),
                     variation.frozen ? fmt::format("after-the-first-{}", *variation.frozen) : "no", variation.twice);
}

void forbid_some_inlining(gpu::Words& words, Random& random) {
  for (const RawInstruction instruction : instructions_of(words)) {
    if (instruction.opcode() == spv::OpFunction && random.percent(70)) {
      words[instruction.offset_in(words) + 3] = spv::FunctionControlDontInlineMask;
    }
  }
}

class Comparison {
 public:
  Comparison(const gpu::Device& device, const Trial& trial)
      : device_(device),
        trial_(trial),
        random_(~trial.seed),
        program_(generate_program(trial.seed, trial.size)),
        variation_(choose_variation(random_, program_.constants.constants().size())) {}

  TrialResult run() {
    save_text("program.comp", program_.source);
    save_text("program.specs", program_.constants.text() + "\n");
    save_text("options.txt", describe(variation_) + "\n");
    if (trial_.glslang_crashed) variation_.compile.debug = DebugInfo::kLines;
    trial_.begin_step(Step::kGlslang);
    gpu::Words plain = without_line_zero(compile_glsl(program_.source, Stage::kCompute, variation_.compile));
    if (variation_.compile.debug == DebugInfo::kNonSemantic && fault_in(plain)) {
      // Some releases of glslang write invalid debug information.
      plain = compile_glsl(program_.source, Stage::kCompute, {.spirv_minor = variation_.compile.spirv_minor});
    }
    if (variation_.dont_inline) forbid_some_inlining(plain, random_);

    TrialResult result;
    result.plain = compare("plain", plain);
    if (result.plain != Outcome::kNoValidInput) {
      trial_.begin_step(Step::kSpirvOpt);
      if (const auto words = spirv_opt(plain)) result.after_spirv_opt = compare("spirv-opt", *words);
    }
    result.message = message_;
    return result;
  }

 private:
  Outcome compare(const std::string& form, const gpu::Words& input) {
    save_words(form + ".spv", input);
    if (const auto fault = fault_in(input)) return fail(Outcome::kNoValidInput, form, "invalid input: " + *fault);

    Result result{.words = input};
    for (int round = variation_.twice ? 2 : 1; round > 0; --round) {
      result = optimize(result.words);
      if (result.status != Result::Status::kOptimized)
        return fail(Outcome::kRefused, form, "refused: " + result.reason);
      save_words(form + ".whittled.spv", result.words);
      if (const auto fault = fault_in(result.words)) return fail(Outcome::kInvalidOutput, form, "invalid: " + *fault);
    }

    const bool first_form = expected_.empty();
    if (first_form) expected_ = execute(Step::kDriverOnInput, input, program_.constants);
    const gpu::Words actual =
        execute(Step::kDriverOnOutput, result.words, result.specializable ? program_.constants : gpu::Specialization{});
    // spirv-opt miscomputes now and then, so its form has the last word on what it means, at the price of a compile.
    if (actual != expected_ && !first_form) expected_ = execute(Step::kDriverOnInput, input, program_.constants);
    if (actual == expected_) return Outcome::kSame;
    save_text(form + ".results.txt",
              fmt::format("before   {}\nexpected {}\nactual   {}\n", fmt::join(program_.data, " "),
                          fmt::join(expected_, " "), fmt::join(actual, " ")));
    return fail(Outcome::kDifferent, form, "the results differ");
  }

  Result optimize(const gpu::Words& input) const {
    std::vector<SpecValue> values;
    for (const gpu::Constant& constant : program_.constants.constants()) values.push_back({constant.id, constant.bits});
    values.resize(variation_.frozen.value_or(values.size()));
    trial_.begin_step(Step::kWhittle);
    return Module::analyse(input).specialize({.entry_point = 0,
                                              .values = values,
                                              .keep_unset = variation_.frozen.has_value(),
                                              .strip_debug = variation_.strip_debug,
                                              .disabled = variation_.disabled,
                                              .verify = true});
  }

  std::optional<std::string> fault_in(const gpu::Words& words) const {
    trial_.begin_step(Step::kValidator);
    return find_fault(words, kRules);
  }

  gpu::Words execute(Step step, const gpu::Words& words, const gpu::Specialization& constants) const {
    trial_.begin_step(step);
    return gpu::run_compute(device_, words, program_.data, constants, kLanes);
  }

  Outcome fail(Outcome outcome, const std::string& form, const std::string& reason) {
    message_ += fmt::format("seed {}, {}, {}: {}\n", trial_.seed, form, describe(variation_), reason);
    save_text("failure.txt", message_);
    return outcome;
  }

  void save_text(const std::string& name, const std::string& text) const {
    if (trial_.folder) write_file(*trial_.folder / name, text);
  }
  void save_words(const std::string& name, const gpu::Words& words) const {
    if (trial_.folder) write_words(*trial_.folder / name, words);
  }

  const gpu::Device& device_;
  const Trial& trial_;
  Random random_;
  Program program_;
  Variation variation_;
  gpu::Words expected_;
  std::string message_;
};

}  // namespace

TrialResult run_trial(const gpu::Device& device, const Trial& trial) { return Comparison(device, trial).run(); }

}  // namespace whittle::test
