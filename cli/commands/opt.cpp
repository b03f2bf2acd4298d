#include <unistd.h>

#include "cli/support/files.h"
#include "cli/support/messages.h"
#include "cli/support/modules.h"
#include "cli/support/specialization.h"
#include "cli/support/subcommand.h"

namespace whittle::cli {
namespace {

class Opt : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    std::vector<Argument> arguments = {
        {"input", &input_, "A SPIR-V binary or assembly text; - is standard input", "FILE", true},
        {"-o,--output", &output_, "Where to write; assembly if it ends in .spvasm; - is standard output", "FILE", true},
        {"-S,--text", &text_, "Write assembly text, whatever the output is called"},
        {"--dump-ir", &dump_ir_,
         "Write the optimizer's view of the input and the output as text, in place of a module"},
        {"--strict", &strict_, "Fail, rather than copy a module that must be left alone"}};
    values_.declare(arguments);
    optimizer_.declare(arguments);
    return arguments;
  }

  int run() override {
    if (output_ == "-" && !text_ && !dump_ir_ && isatty(STDOUT_FILENO) != 0)
      fail("will not write a binary to a terminal; add --text");
    const ValidModule input = read_valid_module(input_);
    if (!input.too_new.empty()) return leave_alone(input, input.too_new);
    const Module module = Module::analyse(input.words);
    // A refused module's lists may be incomplete, so they cannot show that a name is wrong.
    if (!module.refusal().empty()) return leave_alone(input, module.refusal());

    const std::vector<SpecValue> values = values_.values(module);
    Options options = optimizer_.options();
    options.values = values;
    options.entry_point = values_.entry_point(module);
    if (dump_ir_) return dump_ir(module, options);
    const CheckedResult result = specialize_and_validate(module, options, input.rules);
    if (result.status != Result::Status::kOptimized) return leave_alone(input, result.reason);

    for (const SilentFragment& silent : result.silent_fragments) {
      if (!silent.has_other_effects) warn("{}: {}", input_, describe(silent));
    }
    write_module(output_, result.words, text_);
    return 0;
  }

 private:
  // The text is written even if the verifier finds a fault, since that is when it helps most.
  [[nodiscard]] int dump_ir(const Module& module, Options options) const {
    options.dump_ir = options.verify = true;
    const Result result = module.specialize(options);
    if (!result.ir.empty()) write_file(output_, result.ir);
    if (result.status != Result::Status::kOptimized) fail("{} cannot be optimized: {}", input_, result.reason);
    return 0;
  }

  [[nodiscard]] int leave_alone(const ValidModule& input, const std::string& reason) const {
    if (strict_ || dump_ir_) fail("{} cannot be optimized: {}", input_, reason);
    write_module(output_, input.words, text_);
    warn("{} is copied unchanged{}: {}", input_, values_.any() ? ", without the values and entry point given" : "",
         reason);
    return 0;
  }

  std::string input_;
  std::string output_;
  bool text_ = false;
  bool dump_ir_ = false;
  bool strict_ = false;
  ValueArguments values_;
  OptimizerArguments optimizer_;
};

const Registration<Opt> registration("opt", "Specialize and optimize a module");

}  // namespace
}  // namespace whittle::cli
