// Pipeline creation with and without the layer: what to measure, and how it is printed.
#include <cmath>
#include <numeric>

#include "bench/pipelines/trial.h"
#include "cli/support/json.h"

namespace whittle::bench {
namespace {

// A module counts as longer beyond this.
constexpr double kLongerRatio = 1.03;

const std::array<Arm, 2> kBothArms = {Arm{.layer = false}, Arm{.layer = true}};

double sum(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

// Prints a module's results as they come, keeps them as JSON, and adds them up.
class Results {
 public:
  void begin(const Workload& workload) {
    pipelines_ = static_cast<double>(workload.pipelines.size());
    bytes_ = static_cast<double>(std::span(workload.words).size_bytes());
    fmt::print("{}: {}, {}\n", printable(workload.path.string()), cli::format_bytes(std::llround(bytes_)),
               cli::count_of(workload.pipelines.size(), "pipeline"));
    modules_.push_back({{"path", workload.path}, {"bytes", bytes_}, {"pipelines", pipelines_}});
  }

  void cold(const Measurement& driver, const Measurement& layer, bool slower, const Account& account) {
    line("cold", "{:.3f} -> {:.3f} ms, {:.2f}x{}", driver.create_ms, layer.create_ms,
         driver.create_ms / layer.create_ms, slower ? "  SLOWER" : "");
    const cli::StepTimes& steps = account.steps_us;
    line("layer", "{}; {} a stage; {:.3f} ms: analyse {:.3f}, specialize {:.3f}, validate {:.3f}, cache {:.3f}",
         account.totals.outcomes(), cli::format_bytes(account.totals.bytes_out / account.totals.stages),
         account.layer_us / 1e3, steps.analyse / 1e3, steps.specialize / 1e3, steps.validate / 1e3, steps.cache / 1e3);
    line("memory", "the layer holds {:.2f}x the module before use, {:.2f}x after; {:+.1f} KB once it is destroyed",
         (layer.unused_bytes - driver.unused_bytes) / bytes_, (layer.used_bytes - driver.used_bytes) / bytes_,
         (layer.left_bytes - driver.left_bytes) / 1e3);
    modules_.back()["cold"] = {{"driver", driver}, {"layer", layer}, {"outcomes", account.totals.outcomes()}};
    device_ = driver.device;
    ++timed_;
    slower_ += slower ? 1 : 0;
    driver_ms_ += driver.create_ms;
    layer_ms_ += layer.create_ms;
    log_speedups_ += std::log(driver.create_ms / layer.create_ms);
    startup_ms_ += layer.startup_ms - driver.startup_ms;
  }

  void ready_made(const std::string& folder, const Measurement& driver, const Measurement& peer) {
    line("ready-made", "{:.3f} ms, {:.2f}x, without the time to make them: {}", peer.create_ms,
         driver.create_ms / peer.create_ms, folder);
    modules_.back()["ready_made"][folder] = peer;
  }

  void warm(const Measurement& driver, const Measurement& layer, const Account& account) {
    line("warm", "{:.3f} -> {:.3f} ms, {:+.3f} ms a pipeline; the layer's own time {:.3f} ms a pipeline, {} validated",
         driver.create_ms, layer.create_ms, (layer.create_ms - driver.create_ms) / pipelines_,
         account.layer_us / 1e3 / pipelines_, account.validated);
    modules_.back()["warm"] = {{"driver", driver}, {"layer", layer}, {"validated", account.validated}};
  }

  void instructions(const Measurement& driver, const Measurement& other, const std::string& folder) {
    if (driver.instructions.empty() || driver.instructions.size() != other.instructions.size()) {
      cli::fail("the driver gives no count");
    }
    double worst = 0;
    for (std::size_t i = 0; i < driver.instructions.size(); ++i) {
      worst = std::max(worst, other.instructions[i] / driver.instructions[i]);
    }
    const double before = sum(driver.instructions);
    const double after = sum(other.instructions);
    line("instructions", "{} -> {}, {:.3f}x, worst pipeline {:.3f}x{}{}{}", before, after, after / before, worst,
         driver.subgroup_sizes == other.subgroup_sizes ? "" : ", at another SIMD width",
         worst > kLongerRatio ? "  LONGER" : "", folder.empty() ? "" : ": " + folder);
    modules_.back()["instructions"]["driver"] = driver.instructions;
    modules_.back()["instructions"][folder.empty() ? "layer" : folder] = other.instructions;
    if (!folder.empty()) return;
    longer_ += worst > kLongerRatio ? 1 : 0;
    driver_instructions_ += before;
    layer_instructions_ += after;
  }

  void threads(const Measurement& rates) {
    line("threads", "{:.0f} -> {:.0f} pipelines a second on two, {:.2f}x", rates.one_thread_rate, rates.two_thread_rate,
         rates.two_thread_rate / rates.one_thread_rate);
    modules_.back()["threads"] = rates;
  }

  void failure(std::string_view what, std::string_view reason) {
    line(what, "not measured: {}", cli::printable_lines(reason));
    modules_.back()["not_measured"][what] = reason;
  }

  void print_totals(std::size_t files) const {
    if (timed_ != 0) {
      const auto count = static_cast<double>(timed_);
      fmt::print("\n{} of {} on {}\n", timed_, cli::count_of(files, "module"), device_);
      line("cold", "{:.1f} -> {:.1f} ms, {:.2f}x; geometric mean {:.2f}x; {} slower", driver_ms_, layer_ms_,
           driver_ms_ / layer_ms_, std::exp(log_speedups_ / count), slower_);
      line("start-up", "{:+.2f} ms a process", startup_ms_ / count);
    }
    if (driver_instructions_ != 0) {
      line("instructions", "{} -> {}, {:.3f}x; {} longer", driver_instructions_, layer_instructions_,
           layer_instructions_ / driver_instructions_, longer_);
    }
  }

  [[nodiscard]] nlohmann::json json() const { return {{"version", 1}, {"modules", modules_}}; }

 private:
  template <class... Args>
  static void line(std::string_view label, fmt::format_string<Args...> format, Args&&... args) {
    fmt::print("  {:<13}{}\n", label, fmt::format(format, std::forward<Args>(args)...));
    std::fflush(stdout);
  }

  std::vector<nlohmann::json> modules_;
  double pipelines_ = 0;  // these two are the current module's
  double bytes_ = 0;
  std::string device_;
  std::size_t timed_ = 0;
  std::size_t slower_ = 0;
  std::size_t longer_ = 0;
  double driver_ms_ = 0;
  double layer_ms_ = 0;
  double log_speedups_ = 0;
  double startup_ms_ = 0;
  double driver_instructions_ = 0;
  double layer_instructions_ = 0;
};

class Pipelines : public cli::Subcommand {
 public:
  std::vector<cli::Argument> arguments() override {
    std::vector<cli::Argument> arguments = workloads_.arguments();
    arguments.insert(
        arguments.end(),
        {{"--only", &only_, "Measure only this", "WHAT", false, {"cold", "instructions", "warm", "threads"}},
         {"--set", &options_.settings, "Give one of the layer's settings", "KEY=VALUE"},
         {"--ready-made", &ready_made_, "Also time FOLDER/NAME.N.spv, for N from 1, without the layer", "FOLDER"},
         {"--rounds", &options_.rounds, "Processes for each timed figure (default: 5)", "N"},
         {"--most-rounds", &options_.most_rounds,
          "Go on up to this many while it is unclear whether the layer is slower", "N"},
         {"--batch", &options_.batch, "Pipelines in each call (default: 1)", "N"},
         {"--cpu-time", &options_.cpu_time, "Measure processor time, which other work disturbs less"},
         {"--fastest", &options_.fastest, "Take the fastest round, not the median"},
         {"--time-limit", &options_.time_limit, "For each process (default: 300)", "SECONDS"},
         {"--json", &json_, "Also write the figures to a file", "FILE"}});
    return arguments;
  }

  int run() override {
    if (options_.rounds == 0 || options_.batch == 0) cli::fail("--rounds and --batch must be at least 1");
    cli::layer_environment(options_.settings);  // a bad setting is one error, not one for each module
    const std::vector<std::filesystem::path> files = workloads_.files();
    std::size_t measured = 0;
    for (const std::filesystem::path& file : files) {
      try {
        Trial trial(file, options_);
        results_.begin(trial.workload());
        measure(trial);
        ++measured;
      } catch (const std::runtime_error& error) {
        fmt::print("{}: not measured: {}\n", printable(file.string()), cli::printable_lines(error.what()));
      }
    }
    results_.print_totals(files.size());
    if (!json_.empty()) cli::write_file(json_, cli::to_text(results_.json()));
    return measured == 0 ? 1 : 0;
  }

 private:
  [[nodiscard]] bool wanted(std::string_view what) const {
    return only_.empty() || std::ranges::count(only_, what) != 0;
  }

  void measure(Trial& trial) {
    std::vector<Arm> arms(kBothArms.begin(), kBothArms.end());
    for (const std::string& folder : ready_made_) {
      const auto first = std::filesystem::path(folder) / (trial.workload().path.stem() += ".1.spv");
      if (std::filesystem::exists(first)) arms.push_back({.ready_made = folder});
    }
    if (wanted("cold")) {
      const std::vector<Measurement> times = trial.time(arms, false);
      results_.cold(times[0], times[1], trial.is_slower(times[0], times[1]), trial.account(false));
      for (std::size_t i = 2; i < arms.size(); ++i) results_.ready_made(arms[i].ready_made, times[0], times[i]);
    }
    if (wanted("instructions")) count_instructions(trial, arms);
    if (wanted("warm")) {
      const std::vector<Measurement> times = trial.time(kBothArms, true);
      results_.warm(times[0], times[1], trial.account(true));
    }
    if (wanted("threads")) results_.threads(trial.rates());
  }

  // Not every driver has statistics, and the other figures stand without them.
  void count_instructions(Trial& trial, std::span<const Arm> arms) {
    try {
      const Measurement driver = trial.statistics(arms[0]);
      for (const Arm& arm : arms.subspan(1)) results_.instructions(driver, trial.statistics(arm), arm.ready_made);
    } catch (const cli::Error& error) {
      results_.failure("instructions", error.what());
    }
  }

  WorkloadArguments workloads_;
  TrialOptions options_;
  std::vector<std::string> only_;
  std::vector<std::string> ready_made_;
  std::string json_;
  Results results_;
};

const cli::Registration<Pipelines> registration("pipelines", "Create pipelines with and without the layer");

}  // namespace
}  // namespace whittle::bench
