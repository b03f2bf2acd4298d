#include "cli/ab/experiment.h"

#include <algorithm>
#include <utility>

#include "cli/ab/summary.h"
#include "cli/outputs/sameness.h"
#include "cli/support/files.h"
#include "cli/support/layer.h"
#include "cli/support/progress.h"
#include "core/system/os.h"

namespace whittle::cli::ab {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, command, frames, capture, compare, ignore_stdout, timeout)

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr const char* kRunsFolder = "runs";
// Shows that the folder is Whittle's to replace.
constexpr const char* kMarkerFile = "whittle-ab";
constexpr std::array kArmKeys = {"a", "b"};
constexpr std::array kKindNames = {"status", "stdout", "file", "frame"};  // by Output::Kind
constexpr std::array kSamenessNames = {"same", "noise", "different"};     // by Sameness
constexpr std::size_t kA = 0;
constexpr std::size_t kB = 1;
constexpr unsigned kMostExtraRuns = 5;
constexpr std::size_t kErrorLinesShown = 10;
constexpr std::size_t kLongestComplaint = 300;

// As it would be typed: a build folder is not in PATH.
std::string own_command() {
  const std::string folders = os::environment("PATH");
  for (const std::string_view folder : split(folders, ':')) {
    std::error_code missing;
    const fs::path found = fs::path(folder) / "whittle";
    if (fs::exists(found, missing)) return fs::equivalent(found, own_path(), missing) ? "whittle" : own_path().string();
  }
  return own_path();
}

class Experiment {
 public:
  explicit Experiment(const Design& design)
      : design_(design), progress_("launches", std::size_t{2} * (design.runs + (design.warm ? 2 : 1))) {}

  json run() {
    prepare_folder();
    for (const std::size_t side : {kA, kB}) survey(side);
    for (const std::size_t side : {kA, kB}) {
      if (design_.warm) launch_once(side, "warm-up");
    }
    // A B B A A B ..., so that neither arm always follows the other.
    for (unsigned run = 0; run < 2 * design_.runs; ++run) {
      const std::size_t side = (run + 1) / 2 % 2;
      arms_.at(side).timed.push_back(launch_once(side, std::to_string(run / 2 + 1)));
    }
    for (unsigned extra = 1; extra <= kMostExtraRuns && is_in_doubt(); ++extra)
      launch_once(kA, fmt::format("extra-{}", extra));
    progress_.erase();
    return report();
  }

 private:
  void prepare_folder() const {
    const fs::path runs = design_.folder / kRunsFolder;
    if (fs::exists(runs) && !fs::exists(runs / kMarkerFile)) {
      fail("{} is in the way, and `whittle ab` did not make it: choose another --out", runs.string());
    }
    if (fs::exists(runs)) {
      for (const char* name : {kSummaryFile, kPageFile, kRunsFolder}) fs::remove_all(design_.folder / name);
    }
    std::error_code error;
    fs::create_directories(runs, error);
    if (error) fail("cannot create {}: {}", runs.string(), error.message());
    write_file(runs / kMarkerFile, fmt::format("whittle-ab {}\n", kSummaryVersion));
  }

  // Saving shaders takes time, and asking for statistics may bypass the driver's cache, so this launch is not timed.
  // It also brings the program's files into memory.
  void survey(std::size_t side) {
    Arm& arm = arms_.at(side);
    arm.shaders = fs::path(kRunsFolder) / fmt::format("{}-{}", kArmKeys.at(side), kShaderFolder);
    arm.survey =
        launch_once(side, "survey", {"measure_statistics=true", "dump_dir=" + (design_.folder / arm.shaders).string()});
    note_complaints(side);
  }

  // A replacement that was refused, for one, must not pass for one that changes nothing.
  void note_complaints(std::size_t side) {
    const fs::path file = folders_.at(side).back() / kErrorFile;
    const std::string text = read_file(file);
    std::vector<std::string_view> lines = split_lines(text);
    std::erase_if(lines, [&](std::string_view line) {
      const bool noted =
          std::ranges::any_of(arms_.at(side).survey.notes, [&](auto& note) { return line.ends_with(note); });
      return noted || !(line.starts_with("whittle: error: ") || line.starts_with("whittle: warning: "));
    });
    if (lines.empty()) return;
    notes_.push_back(fmt::format("the layer gave {} in {}; the first: {}", count_of(lines.size(), "message"),
                                 file.string(), lines.front().substr(lines.front().find(' ') + 1, kLongestComplaint)));
  }

  Measured launch_once(std::size_t side, std::string_view purpose,
                       const std::vector<std::string>& extra_settings = {}) {
    const std::string name = fmt::format("{}-{}", kArmKeys.at(side), purpose);
    const fs::path folder = fs::absolute(design_.folder / kRunsFolder / name);
    const ScratchFolder cold;
    const bool warm = design_.warm && extra_settings.empty();
    Environment environment = cache_environment(warm ? warm_caches_.path() / kArmKeys.at(side) : cold.path(), true);
    // Or a shader that brought one launch down would be left alone in the next, and in the user's own.
    environment["XDG_STATE_HOME"] = folder / "state";
    environment[kSummaryVariable] = folder / kReportFile;
    std::vector<std::string> settings = design_.arms.at(side).settings;
    settings.insert(settings.end(), extra_settings.begin(), extra_settings.end());

    const ChildResult result = launch(design_.plan, settings, {.environment = environment}, folder);
    Measured measured{.whole_run = result.seconds * 1e3};
    measured.add_report(folder / kReportFile);
    measured.add_measurements(folder);
    if (order_.empty()) check_first_launch(result, measured, folder);
    if (result.status != 0 && !std::exchange(failed_.at(side), true)) {
      notes_.push_back(fmt::format("launch {} {}; see {}", name, result.ending(), (folder / kErrorFile).string()));
    }
    order_.push_back(name);
    folders_.at(side).push_back(folder);
    progress_.advance(name);
    return measured;
  }

  // A mistake in the command should not cost a dozen launches.
  void check_first_launch(const ChildResult& result, const Measured& measured, const fs::path& folder) {
    const std::string& program = design_.plan.command.front();
    const auto give_up = [&](const std::string& why) {
      progress_.erase();
      const std::vector<std::string_view> lines = split_lines(result.err);
      for (const std::string_view line : std::span(lines).last(std::min(lines.size(), kErrorLinesShown))) {
        say(fmt::format("{}: {}", program, line));
      }
      fail("{} {} {}", program, result.ending(), why);
    };
    if (result.status != 0 && measured.pipelines.empty()) give_up("before it made any Vulkan pipeline");
    for (const Output& output : outputs_of(design_.plan, folder)) {
      if (!fs::exists(output.file)) give_up("without writing " + output.name);
    }
    if (measured.frames < design_.plan.frames) {
      notes_.push_back(fmt::format("the program ended after {} of the {} asked for", measured.frames,
                                   count_of(design_.plan.frames, "frame")));
    }
  }

  [[nodiscard]] std::vector<Samples> samples() const {
    return gather_samples(design_.plan, folders_[kA], folders_[kB]);
  }

  // More runs of A may show that it varies in that way too.
  [[nodiscard]] bool is_in_doubt() const {
    bool doubt = false;
    for (const Samples& output : samples()) {
      const Comparison comparison = compare(output, false);
      if (comparison.beyond_doubt) return false;
      doubt |= comparison.sameness == Sameness::kDifferent;
    }
    return doubt;
  }

  [[nodiscard]] json output_json(const Samples& output, std::size_t number) const {
    const Comparison comparison = compare(output, true);
    json result = {{"name", output.name},
                   {"kind", kKindNames.at(static_cast<std::size_t>(output.kind))},
                   {"verdict", kSamenessNames.at(static_cast<std::size_t>(comparison.sameness))},
                   {"detail", comparison.detail}};
    const auto save = [&](const char* key, const std::string& picture) {
      if (picture.empty()) return;
      const fs::path name = fs::path(kRunsFolder) / fmt::format("{}-{}.png", key, number);
      write_file(design_.folder / name, picture);
      result[key] = name;
    };
    save("picture_a", comparison.picture_a);
    if (result.contains("picture_a")) result["picture_b"] = result["picture_a"];
    save("picture_b", comparison.picture_b);
    save("difference", comparison.difference);
    return result;
  }

  [[nodiscard]] std::string bisect_command() const {
    const std::string whittle = own_command();
    std::vector<std::string> words = {whittle, "bisect"};
    for (const std::string& setting : design_.arms[kB].settings) words.insert(words.end(), {"--set", setting});
    if (design_.replays) {
      words.push_back(design_.plan.command.back());
      return shell_words(words);
    }
    words.insert(words.end(), {"--", whittle, "ab", "--recheck", "--out", design_.folder.string(), "--"});
    words.insert(words.end(), design_.plan.command.begin(), design_.plan.command.end());
    return shell_words(words);
  }

  [[nodiscard]] json report() const {
    json summary = summarize(arms_[kA], arms_[kB]);
    json::array_t outputs;
    for (const Samples& output : samples()) outputs.push_back(output_json(output, outputs.size()));
    const auto differs = [](const json& output) { return output["verdict"] == "different"; };
    const bool same = std::ranges::none_of(outputs, differs);
    std::ranges::stable_partition(outputs, differs);

    for (const std::string& note : notes_) summary["notes"].push_back(note);
    if (!summary["pipelines"].empty() && summary["rewritten_stages"] == json{{"a", 0}, {"b", 0}}) {
      summary["notes"].push_back("both arms gave the driver the same code; --b rewrite=always rewrites it regardless");
    }
    const auto is_product = [](const json& output) { return output["kind"] == "file" || output["kind"] == "frame"; };
    if (design_.replays) {
      // Only the replay knows what it left out.
      const std::string said = read_file(folders_[kB].front() / kOutputFile);
      for (const std::string_view line : split_lines(said)) summary["notes"].push_back(line);
    } else if (std::ranges::none_of(outputs, is_product)) {
      summary["notes"].push_back(
          "no frame or file was compared; name the files that the program writes with --compare");
    }
    for (const std::size_t side : {kA, kB}) {
      const Configuration& arm = design_.arms.at(side);
      summary["arms"][kArmKeys.at(side)] = {{"name", arm.name}, {"settings", arm.settings}};
    }
    summary.update({{"plan", design_.plan},
                    {"command", shell_words(design_.plan.command)},
                    {"runs", design_.runs},
                    {"warm", design_.warm},
                    {"launches", order_},
                    {"same", same},
                    {"outputs", outputs},
                    {"bisect", same ? json() : json(bisect_command())}});
    add_verdict(summary);
    return summary;
  }

  const Design& design_;
  Progress progress_;
  ScratchFolder warm_caches_;
  std::array<Arm, 2> arms_;
  std::array<std::vector<fs::path>, 2> folders_;
  std::array<bool, 2> failed_{};
  std::vector<std::string> order_;
  std::vector<std::string> notes_;
};

json read_summary(const fs::path& path) {
  json summary = json::parse(read_file(path), nullptr, false);
  if (!summary.contains("launches") || summary["version"] != kSummaryVersion) {
    fail("{} is not a report of `whittle ab` in format version {}", path.string(), kSummaryVersion);
  }
  return summary;
}

}  // namespace

json run_experiment(const Design& design) { return Experiment(design).run(); }

bool still_differs(const fs::path& folder, const std::vector<std::string>& command) {
  const json summary = read_summary(folder / kSummaryFile);
  Plan plan = summary.at("plan");
  plan.command = command;
  std::array<std::vector<fs::path>, 2> earlier;
  for (const json& launched : summary.at("launches")) {
    const std::string name = launched;
    earlier.at(name.starts_with(kArmKeys[kA]) ? kA : kB).push_back(folder / kRunsFolder / name);
  }
  const ScratchFolder latest;
  // `whittle bisect` ends a trial that hangs by killing its process group.
  launch(plan, {}, {.shares_group = true}, latest.path());

  earlier[kB].push_back(latest.path());
  for (Samples output : gather_samples(plan, earlier[kA], earlier[kB])) {
    const bool differed = std::ranges::any_of(summary.at("outputs"), [&](const json& found) {
      return found.at("name") == output.name && found.at("verdict") == "different";
    });
    if (!differed || output.b.back().parent_path() != latest.path()) continue;
    // Amid noise one run proves nothing, so there it must share the difference that B's runs have in common.
    const Comparison together = compare(output, false);
    output.b.erase(output.b.begin(), output.b.end() - 1);
    if ((together.a_is_steady ? compare(output, false) : together).sameness == Sameness::kDifferent) return true;
  }
  return false;
}

}  // namespace whittle::cli::ab
