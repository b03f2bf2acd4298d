#include "cli/subcommand.h"
#include "cli/support/files.h"
#include "cli/support/layer.h"
#include "cli/support/report.h"
#include "common/os.h"
#include "common/settings.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

void summarize(const fs::path& report, std::uintmax_t offset) {
  ReportTotals totals;
  for_each_record(report, [&](const nlohmann::json& json) { totals.add(to_stage_record(json)); }, offset);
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
    if (quiet_) return run_child(command_, options).status;

    // The summary comes from the report: the user's, if there is one.
    const std::string variable = environment_variable(*find_setting("report"));
    fs::path report = options.environment[variable].value_or(os::environment(variable.c_str()));
    std::optional<ScratchFolder> scratch;
    report = report.empty() ? scratch.emplace().path() / "report.jsonl" : fs::absolute(report);
    options.environment[variable] = report;
    const bool is_stream = fs::exists(report) && !fs::is_regular_file(report);
    const std::uintmax_t offset = fs::is_regular_file(report) ? fs::file_size(report) : 0;

    const ChildResult result = run_child(command_, options);
    if (result.signal != 0) say(command_.front() + " " + result.ending());
    try {
      if (!is_stream) summarize(report, offset);
    } catch (const Error& error) {  // the exit status is the program's, whatever became of the report
      warn("{}", error.what());
    }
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
