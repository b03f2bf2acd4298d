#include "cli/incidents/completeness.h"
#include "cli/incidents/lookup.h"
#include "cli/incidents/trial.h"
#include "cli/support/subcommand.h"

namespace whittle::cli {
namespace {

constexpr int kFaultStatus = 3;

class Replay : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    return {{"incident", &name_, kIncidentHelp, "INCIDENT", true},
            {"--code", &code_, "Which code to try (default: both)", "CODE", false, {"original", "rewritten"}},
            {"--timeout", &time_limit_, "When a call counts as hung (default: the incident's hang_timeout, at least 2)",
             "SECONDS"},
            {"--here", &here_, "Call the driver in this process, for a debugger, with the code that it got"}};
  }

  [[nodiscard]] std::string footer() const override {
    return "The exit status is 0 if all that was tried passes, 3 if anything hangs, crashes or fails, and 1 if the "
           "call\ncannot be replayed.";
  }

  int run() override {
    folder_ = find_incident(name_);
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

 private:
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

  std::filesystem::path folder_;
  std::string messages_;
};

const Registration<Replay> registration("replay", "Repeat an incident's driver call, away from the program");

}  // namespace
}  // namespace whittle::cli
