#include "cli/recordings/replay.h"

#include "cli/incidents/completeness.h"
#include "cli/incidents/lookup.h"
#include "cli/incidents/trial.h"
#include "cli/recordings/printing.h"
#include "cli/support/json.h"
#include "cli/support/subcommand.h"

namespace whittle::cli {
namespace {

constexpr int kFaultStatus = 3;

class Replay : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    return {{"what", &name_, std::string("A recording's file. Or: ") + kIncidentHelp, "RECORDING|INCIDENT", true},
            {"--timeout", &time_limit_,
             "When a call counts as hung (default: 60, or an incident's hang_timeout, at least 2)", "SECONDS"},
            {"--set", &settings_, "Recording: give one of the layer's settings", "KEY=VALUE"},
            {"--measure", &measure_, "Recording: list each pipeline's time and machine instructions, with cold caches"},
            {"--json", &json_, "Recording: measure, and print JSON"},
            {"--only", &only_, "Recording: measure only this", "WHAT", false, {"time", "instructions"}},
            {"--code", &code_, "Incident: which code to try (default: both)", "CODE", false, {"original", "rewritten"}},
            {"--here", &here_, "Incident: call the driver in this process, for a debugger, with the code that it got"}};
  }

  [[nodiscard]] std::string footer() const override {
    return "The exit status is 0 if all that was tried passes, 3 if anything hangs, crashes or fails, and 1 if "
           "nothing\ncan be replayed.";
  }

  int run() override {
    std::error_code unreadable;
    const std::filesystem::path path = name_;
    const bool is_recording = std::filesystem::is_regular_file(path, unreadable) && path.filename() != kIncidentFile;
    return is_recording ? run_recording() : run_incident();
  }

 private:
  [[nodiscard]] bool measures() const { return measure_ || json_ || !only_.empty(); }

  [[nodiscard]] int run_recording() const {
    if (here_ || !code_.empty()) fail("--code and --here are for incidents; for a recording, use --set rewrite=never");
    const nlohmann::json replay = replay_recording(Recording(name_), {.settings = settings_,
                                                                      .time_limit = time_limit_,
                                                                      .times = measures() && only_ != "instructions",
                                                                      .instructions = measures() && only_ != "time"});
    if (json_) {
      fmt::print("{}", to_text(replay));
    } else {
      if (measures()) print_pipelines(replay["pipelines"]);
      print_summary(replay);
    }
    std::fflush(stdout);
    if (replay["totals"]["faults"] != 0) return kFaultStatus;
    if (replay["totals"]["passed"] != 0) return 0;
    fail("nothing in {} could be replayed: {}", name_,
         replay.value("/pipelines/0/reason"_json_pointer, "it holds no call"));
  }

  int run_incident() {
    folder_ = find_incident(name_);
    if (measures() || !settings_.empty()) fail("--set, --measure, --json and --only are for recordings");
    const Incident incident = load_incident(folder_);
    require_whole(incident);
    const bool has_rewritten = incident.has_rewritten_code();
    if (code_ == "rewritten" && !has_rewritten) fail("nothing in this incident was rewritten");
    if (here_) try_incident_here(incident, code_ != "original", time_limit_);
    if (time_limit_ == 0) time_limit_ = default_time_limit(incident);

    const bool original_passes = code_ == "rewritten" || passes(false);
    const bool rewritten_passes = code_ == "original" || !has_rewritten || passes(true);
    if (!has_rewritten) fmt::print("rewritten: none; the driver got the original\n");
    if (!original_passes || !rewritten_passes) return kFaultStatus;
    if (code_.empty() && incident.status != kSlow) {
      say("the fault does not recur here; if the program was only interrupted: whittle incidents clear " + incident.id);
    }
    return 0;
  }

  bool passes(bool rewritten) {
    const Trial trial = try_incident(folder_, rewritten, time_limit_);
    if (trial.messages != std::exchange(messages_, trial.messages)) {
      fmt::print(stderr, "{}", printable_lines(trial.messages));
    }
    fmt::print("{:<11}{}{}\n", rewritten ? "rewritten:" : "original:", trial.fate.text(),
               trial.fate.hangs() ? fmt::format(" (no return within {:g} s)", time_limit_) : "");
    std::fflush(stdout);
    return trial.fate.passes();
  }

  std::string name_;
  std::string code_;
  double time_limit_ = 0;
  bool here_ = false;
  std::vector<std::string> settings_;
  bool measure_ = false;
  bool json_ = false;
  std::string only_;

  std::filesystem::path folder_;
  std::string messages_;
};

const Registration<Replay> registration("replay",
                                        "Repeat the driver calls of a recording or an incident, away from the program");

}  // namespace
}  // namespace whittle::cli
