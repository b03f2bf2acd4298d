#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "cli/ab/experiment.h"
#include "cli/ab/summary.h"
#include "cli/recordings/comparison.h"
#include "cli/recordings/recording.h"
#include "cli/support/files.h"
#include "cli/support/json.h"
#include "cli/support/layer.h"
#include "cli/support/subcommand.h"
#include "core/system/os.h"

namespace whittle::cli {
namespace {

// As for cmp and diff.
constexpr int kDifferentStatus = 1;
constexpr int kTroubleStatus = 2;
constexpr unsigned kMostRuns = 1000;

std::vector<ComparedPipeline> compared_pipelines(const nlohmann::json& summary) {
  std::vector<ComparedPipeline> rows;
  for (const nlohmann::json& pipeline : summary["pipelines"]) {
    const auto time = [&](const char* arm) {
      const nlohmann::json& spread = pipeline["creation_ms"][arm];
      return spread.is_null() ? spread : spread["median"];
    };
    rows.push_back({.pipeline = pipeline["pipeline"],
                    .milliseconds = {time("a"), time("b")},
                    .instructions = {pipeline["instructions"]["a"], pipeline["instructions"]["b"]}});
  }
  return rows;
}

class Ab : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    ab::Plan& plan = design_.plan;
    return {
        {"-o,--out", &folder_, "The folder for report.html, report.json and each launch's files", "DIR", true},
        {"--runs", &design_.runs, "Timed launches of each arm (default: 5)", "N"},
        {"--warm", &design_.warm, "Time a second launch, with the caches that the first one filled"},
        {"--frames", &plan.frames, "End the program once it has presented this many frames", "N"},
        {"--capture", &captures_, "Compare these presented frames (default: 1 and --frames, or 1,10,100)", "N,..."},
        {"--compare", &plan.compare, "Also compare a file that the program writes; PNG and PPM by their pixels",
         "FILE"},
        {"--ignore-output", &plan.ignore_stdout, "Do not compare standard output"},
        {"--timeout", &plan.timeout, "Kill a launch after this long", "SECONDS"},
        {"--a", &settings_a_, "Give arm A a setting, in place of rewrite=never", "KEY=VALUE"},
        {"--b", &settings_b_, "Give arm B a setting", "KEY=VALUE"},
        {"--set", &settings_, "Give both arms a setting", "KEY=VALUE"},
        {"--recheck", &recheck_, "Launch once, and only tell whether the difference reported in DIR is there again"},
        {"command", &plan.command, "The program and its arguments, or a recording", "WORD", true}};
  }

  [[nodiscard]] std::string footer() const override {
    return "The exit status is 0 if the outputs are the same, 1 if they differ, and 2 or more if nothing could be "
           "compared.\n`whittle run --help` lists the settings.";
  }
  [[nodiscard]] bool wraps_command() const override { return true; }

  int run() override {
    try {
      design_.replays = expand_recording(design_.plan.command);
      return recheck_ ? recheck() : compare();
    } catch (const Error& error) {
      throw Error(error.what(), std::max(error.status(), kTroubleStatus));
    } catch (const std::filesystem::filesystem_error& error) {
      throw Error(error.what(), kTroubleStatus);
    }
  }

 private:
  // For `whittle bisect`, to which any change in what is printed is a symptom.
  [[nodiscard]] int recheck() const {
    const bool differs = ab::still_differs(folder_, design_.plan.command);
    fmt::print("{}\n", differs ? "The difference is there." : "The difference is gone.");
    return differs ? kDifferentStatus : 0;
  }

  int compare() {
    complete_design();
    const nlohmann::json summary = ab::run_experiment(design_);
    const std::filesystem::path page = design_.folder / ab::kPageFile;
    write_file(design_.folder / ab::kSummaryFile, to_text(summary));
    write_file(page, ab::render_page(summary, design_.folder));
    if (design_.replays) print_comparison(compared_pipelines(summary));
    ab::print_verdict(summary);
    fmt::print("Report: {}\n", printable(page.string()));
    if (summary["same"] == false) {
      fmt::print("To find the shader:\n  {}\n", printable_lines(summary["bisect"].get<std::string>()));
      return kDifferentStatus;
    }
    return summary["pipelines"].empty() ? kTroubleStatus : 0;
  }

  void complete_design() {
    if (!os::environment(kDisableVariable).empty()) fail("{} is set, so nothing would be measured", kDisableVariable);
    if (design_.runs == 0 || design_.runs > kMostRuns) fail("--runs takes 1 to {}, not {}", kMostRuns, design_.runs);
    if (folder_.empty()) fail("--out needs a folder's name");
    design_.folder = folder_;
    design_.plan.capture = frames_to_capture();
    std::vector<std::string> files;
    for (const std::string& file : design_.plan.compare) {
      if (std::ranges::count(files, file) == 0) files.push_back(file);
    }
    design_.plan.compare = files;
    design_.arms = {configuration(settings_a_, "original shaders", {"rewrite=never"}),
                    configuration(settings_b_, "optimized shaders", {})};
  }

  [[nodiscard]] ab::Configuration configuration(const std::vector<std::string>& given, const char* usual_name,
                                                const std::vector<std::string>& usual) const {
    ab::Configuration arm{given.empty() ? usual_name : fmt::format("{}", fmt::join(given, " ")), settings_};
    const std::vector<std::string>& own = given.empty() ? usual : given;
    arm.settings.insert(arm.settings.end(), own.begin(), own.end());
    // Refuses a bad setting before anything is launched.
    layer_environment(arm.settings);
    return arm;
  }

  [[nodiscard]] std::string frames_to_capture() const {
    const unsigned last = design_.plan.frames;
    if (captures_.empty()) return last == 0 ? "1,10,100" : fmt::format("1,{}", last);
    const std::string list = fmt::format("{}", fmt::join(captures_, ","));
    std::vector<unsigned> numbers;
    for (const std::string_view item : split(list, ',')) {
      const std::string_view text = trimmed(item);
      unsigned& number = numbers.emplace_back();
      if (std::from_chars(text.data(), text.data() + text.size(), number).ptr != text.data() + text.size() ||
          number == 0) {
        fail("--capture takes frame numbers from 1, not '{}'", text);
      }
      if (last != 0 && number > last) fail("--capture {} is past the end that --frames {} sets", number, last);
    }
    return fmt::format("{}", fmt::join(numbers, ","));
  }

  ab::Design design_{.runs = 5};
  std::string folder_;
  std::vector<std::string> captures_;
  std::vector<std::string> settings_;
  std::vector<std::string> settings_a_;
  std::vector<std::string> settings_b_;
  bool recheck_ = false;
};

const Registration<Ab> registration("ab", "Compare a program's speed and output with original and optimized shaders");

}  // namespace
}  // namespace whittle::cli
