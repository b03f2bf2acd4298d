#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <thread>

#include "cli/support/json.h"
#include "cli/support/messages.h"
#include "cli/support/modules.h"
#include "cli/support/progress.h"
#include "cli/support/specialization.h"
#include "cli/support/specs.h"
#include "cli/support/subcommand.h"

namespace whittle::cli {
namespace {

constexpr int kFormatVersion = 1;

// From best to worst: a file gets the worst outcome of its specializations.
enum Outcome : std::uint8_t { kRewritten, kLeftAlone, kInvalidInput, kInvalidOutput, kOutcomeCount };
constexpr std::array<const char*, kOutcomeCount> kLabels = {"rewritten", "left alone", "invalid input",
                                                            "invalid output"};
constexpr std::array<const char*, kOutcomeCount> kKeys = {"rewritten", "left_alone", "invalid_input", "invalid_output"};

struct Finding {
  std::string path;
  Outcome outcome = kRewritten;
  std::string reason;
  std::uint64_t bytes_in = 0;  // both summed over the file's pipelines
  std::uint64_t bytes_out = 0;

  void note(const CheckedResult& result, const std::string& context) {
    if (result.status == Result::Status::kOptimized) return;
    const Outcome found = result.invalid_output ? kInvalidOutput : kLeftAlone;
    if (found <= outcome) return;
    outcome = found;
    reason = context + result.reason;
  }
};

void check_module(const ValidModule& input, Options options, Finding& finding) {
  if (!input.too_new.empty()) {
    finding.note({{.reason = input.too_new}}, "");
    finding.bytes_in = finding.bytes_out = std::span(input.words).size_bytes();
    return;
  }
  const Module module = Module::analyse(input.words);
  const auto pipelines =
      module.refusal().empty() ? pipelines_beside(finding.path, module) : std::vector<std::vector<SpecValue>>(1);
  for (std::size_t pipeline = 0; pipeline < pipelines.size(); ++pipeline) {
    const std::string context = pipelines.size() > 1 ? fmt::format("pipeline {}: ", pipeline + 1) : "";
    options.values = pipelines[pipeline];
    options.entry_point.reset();
    const CheckedResult whole = specialize_and_validate(module, options, input.rules);
    finding.note(whole, context);
    finding.bytes_in += std::span(input.words).size_bytes();
    finding.bytes_out += std::span(whole.status == Result::Status::kOptimized ? whole.words : input.words).size_bytes();

    // The layer takes entry points one at a time.
    const std::span<const EntryPoint> entries = module.entry_points();
    for (std::size_t entry = 0; entries.size() > 1 && entry < entries.size(); ++entry) {
      options.entry_point = entry;
      finding.note(specialize_and_validate(module, options, input.rules),
                   fmt::format("{}entry point {}: ", context, entries[entry].name));
    }
  }
}

Finding check_file(const std::string& path, const Options& options) {
  try {
    Finding finding{.path = path};
    check_module(read_valid_module(path), options, finding);
    return finding;
  } catch (const Error& error) {
    std::string_view reason = error.what();
    if (reason.starts_with(path + " ")) reason.remove_prefix(path.size() + 1);
    return {.path = path, .outcome = kInvalidInput, .reason = std::string(reason)};
  }
}

struct Totals {
  std::array<std::size_t, kOutcomeCount> files{};
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;

  explicit Totals(std::span<const Finding> findings) {
    for (const Finding& finding : findings) {
      ++files.at(finding.outcome);
      bytes_in += finding.bytes_in;
      bytes_out += finding.bytes_out;
    }
  }
};

double percent(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

void print_text(std::span<const Finding> findings, const Totals& totals) {
  for (const Finding& finding : findings) {
    if (finding.outcome == kRewritten) continue;
    fmt::print("{}: {}: {}\n", kLabels.at(finding.outcome), printable(finding.path), printable_lines(finding.reason));
  }
  fmt::print("{}{}\n", totals.files[kRewritten] == findings.size() ? "" : "\n", count_of(findings.size(), "module"));
  for (std::size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
    const std::size_t files = totals.files.at(outcome);
    fmt::print("  {:<15}{:>10}  {:5.1f}%\n", kLabels.at(outcome), files, percent(files, findings.size()));
  }
  fmt::print("  {:<15}{:>10}\n", "bytes in", totals.bytes_in);
  fmt::print("  {:<15}{:>10}  {:5.1f}%\n", "bytes out", totals.bytes_out, percent(totals.bytes_out, totals.bytes_in));
}

void print_json(std::span<const Finding> findings, const Totals& totals) {
  nlohmann::json json = {{"version", kFormatVersion},
                         {"modules", findings.size()},
                         {"bytes_in", totals.bytes_in},
                         {"bytes_out", totals.bytes_out}};
  for (std::size_t outcome = 0; outcome < kOutcomeCount; ++outcome) json[kKeys.at(outcome)] = totals.files.at(outcome);
  for (const Finding& finding : findings) {
    json["files"].push_back({{"path", finding.path},
                             {"outcome", kKeys.at(finding.outcome)},
                             {"reason", finding.reason},
                             {"bytes_in", finding.bytes_in},
                             {"bytes_out", finding.bytes_out}});
  }
  fmt::print("{}", to_text(json));
}

class Check : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    std::vector<Argument> arguments = {
        {"paths", &paths_, "Modules, and folders to search for .spv and .spvasm files", "PATH", true},
        {"--json", &json_, "Print JSON, with every file's outcome"},
        {"--strict", &strict_, "Also fail if a module is left alone"},
        {"-j,--jobs", &jobs_, "How many files to check at once (default: one a core)", "N"},
        {"-v,--verbose", &verbose_, "Name each file as it is begun"}};
    optimizer_.declare(arguments);
    return arguments;
  }

  [[nodiscard]] std::string footer() const override {
    return "NAME.spv is specialized with each pipeline in NAME.specs, or else with its defaults. Nothing is written.\n"
           "The exit status is 1 if any input or output is invalid.";
  }

  int run() override {
    const std::vector<Finding> findings = check_all(find_modules(paths_));
    const Totals totals(findings);
    (json_ ? print_json : print_text)(findings, totals);
    const std::size_t passed = totals.files[kRewritten] + (strict_ ? 0 : totals.files[kLeftAlone]);
    return passed == findings.size() ? 0 : 1;
  }

 private:
  [[nodiscard]] std::vector<Finding> check_all(const std::vector<std::filesystem::path>& files) const {
    const Options options = optimizer_.options();
    std::vector<Finding> findings(files.size());
    Progress progress("Checking", files.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t i = next++; i < files.size(); i = next++) {
        if (verbose_) {
          progress.erase();
          say(files[i].string());
        }
        findings[i] = check_file(files[i], options);
        progress.advance();
      }
    };
    const unsigned jobs = jobs_ != 0 ? jobs_ : std::thread::hardware_concurrency();
    std::vector<std::future<void>> workers(std::clamp<std::size_t>(jobs, 1, files.size()));
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
    return findings;
  }

  std::vector<std::string> paths_;
  bool json_ = false;
  bool strict_ = false;
  bool verbose_ = false;
  unsigned jobs_ = 0;
  OptimizerArguments optimizer_;
};

const Registration<Check> registration("check", "Optimize and validate every module in some folders");

}  // namespace
}  // namespace whittle::cli
