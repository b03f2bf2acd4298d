#include "cli/incidents/lookup.h"
#include "cli/subcommand.h"
#include "cli/support/files.h"
#include "cli/support/layer.h"
#include "cli/support/report.h"
#include "common/os.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

void summarize(const fs::path& report, bool killed) {
  ReportTotals totals;
  for_each_record(report, [&](const nlohmann::json& json) { totals.add(to_stage_record(json)); });
  // A call is reported only once it returns.
  if (totals.stages == 0 && killed) return;
  if (totals.stages == 0) {
    return say(os::environment(kDisableVariable).empty()
                   ? "no shader stages seen: the program created no Vulkan pipeline, or did not load the layer"
                   : fmt::format("no shader stages seen: {} is set", kDisableVariable));
  }
  say(fmt::format("{}: {}{}", count_of(totals.stages, "shader stage"), totals.outcomes(),
                  totals.cached == 0 ? "" : fmt::format(" ({} from the cache)", totals.cached)));
  say(fmt::format("SPIR-V {} -> {}; {:.1f} ms in Whittle, {:.1f} ms in the driver", format_bytes(totals.bytes_in),
                  format_bytes(totals.bytes_out), totals.layer_us / 1e3, totals.driver_us / 1e3));
}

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
    if (quiet_) {
      const ChildResult result = run_child(command_, options);
      report_death(result);
      return result.status;
    }

    const ScratchFolder scratch;
    const fs::path report = scratch.path() / "report.jsonl";
    options.environment[kSummaryVariable] = report;
    const ChildResult result = run_child(command_, options);
    if (result.signal != 0) say(command_.front() + " " + result.ending());
    report_death(result);
    summarize(report, result.signal != 0);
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
