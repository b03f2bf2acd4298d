#include "cli/run/aftermath.h"
#include "cli/support/files.h"
#include "cli/support/layer.h"
#include "cli/support/subcommand.h"
#include "core/text/names.h"

namespace whittle::cli {
namespace {

class Run : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    return {{"--set", &settings_, "Give one of the layer's settings", "KEY=VALUE"},
            {"-q,--quiet", &quiet_, "Print no summary"},
            {"command", &command_, "The program and its arguments", "WORD", true}};
  }

  [[nodiscard]] std::string footer() const override { return settings_help(); }
  [[nodiscard]] bool wraps_command() const override { return true; }

  int run() override {
    ChildOptions options{.environment = layer_environment(settings_), .interactive = true};
    std::optional<ScratchFolder> scratch;
    try {
      if (!quiet_) scratch.emplace();
    } catch (const std::exception& error) {
      warn("there will be no summary, which needs a temporary folder: {}", error.what());
    }
    const std::filesystem::path report = scratch ? scratch->path() / "report.jsonl" : "";
    if (scratch) options.environment[kSummaryVariable] = report;

    const ChildResult result = run_child(command_, options);
    if (result.signal != 0 && !quiet_) say(command_.front() + " " + result.ending());
    report_death(result);
    if (scratch) summarize(report, result);
    return result.status;
  }

 private:
  std::vector<std::string> settings_;
  std::vector<std::string> command_;
  bool quiet_ = false;
};

const Registration<Run> registration("run", "Run a program under the layer");

}  // namespace
}  // namespace whittle::cli
