#include "bench/pipelines/trial.h"

#include <utility>

#include "bench/pipelines/interface.h"
#include "cli/support/modules.h"
#include "cli/support/statistics.h"
#include "core/text/hash.h"

namespace whittle::bench {
namespace {

namespace fs = std::filesystem;

constexpr double kSlowerRatio = 1.05;
constexpr double kSlowerMsPerPipeline = 0.1;

Measurement typical(const std::vector<Measurement>& runs, bool fastest) {
  Measurement result = runs.front();
  const auto values = [&](double Measurement::* field) {
    std::vector<double> all(runs.size());
    std::ranges::transform(runs, all.begin(), field);
    return all;
  };
  for (const auto field : {&Measurement::startup_ms, &Measurement::create_ms}) {
    result.*field = fastest ? std::ranges::min(values(field)) : cli::median(values(field));
  }
  for (const auto field : {&Measurement::one_thread_rate, &Measurement::two_thread_rate}) {
    result.*field = fastest ? std::ranges::max(values(field)) : cli::median(values(field));
  }
  return result;
}

}  // namespace

Trial::Trial(const fs::path& file, TrialOptions options)
    : options_(std::move(options)), workload_(file), command_{cli::own_path(), "worker", fs::absolute(file)} {
  const cli::ValidModule valid = cli::read_valid_module(file);
  if (!valid.too_new.empty()) throw cli::Error(valid.too_new);
  command_.insert(command_.end(), {"--batch", std::to_string(options_.batch)});
  if (options_.cpu_time) command_.emplace_back("--cpu-time");
  const Interface interface = read_interface(workload_.words, workload_.pipelines);
  if (interface.stage == VK_SHADER_STAGE_COMPUTE_BIT) return;
  command_.insert(command_.end(), {"--partner", scratch_.path() / "partner.spv"});
  cli::write_module(command_.back(), make_partner(interface));
}

Measurement Trial::run(const Arm& arm, bool warm, const std::vector<std::string>& flags,
                       const std::vector<std::string>& settings) {
  std::vector<std::string> command = command_;
  command.insert(command.end(), flags.begin(), flags.end());
  if (!arm.ready_made.empty()) command.insert(command.end(), {"--ready-made", arm.ready_made});

  const fs::path caches = scratch_.path() / (warm ? fmt::format("warm-{}", arm.layer) : "cold");
  if (!warm) fs::remove_all(caches);
  cli::Environment environment = cli::cache_environment(caches, warm);
  environment["XDG_STATE_HOME"] = scratch_.path() / "state";
  environment[kDisableVariable] = arm.layer ? std::nullopt : std::optional("1");
  if (arm.layer) {
    std::vector<std::string> all = options_.settings;
    all.insert(all.end(), settings.begin(), settings.end());
    environment.merge(cli::layer_environment(all));
  }

  const cli::ChildResult result =
      cli::run_child(command, {.environment = environment, .time_limit = options_.time_limit});
  if (result.status == 0) return nlohmann::json::parse(result.out);
  const std::vector<std::string_view> complaints = cli::split_lines(trimmed(result.err));
  cli::fail("{} the layer, the process {}{}{}", arm.layer ? "WITH" : "without", result.ending(),
            complaints.empty() ? "" : ": ", complaints.empty() ? "" : complaints.back());
}

bool Trial::is_slower(const Measurement& driver, const Measurement& layer) const {
  const auto pipelines = static_cast<double>(workload_.pipelines.size());
  return layer.create_ms >
         std::max(kSlowerRatio * driver.create_ms, driver.create_ms + kSlowerMsPerPipeline * pipelines);
}

std::vector<Measurement> Trial::time(std::span<const Arm> arms, bool warm) {
  for (const Arm& arm : warm ? arms : std::span<const Arm>()) run(arm, warm);
  std::vector<std::vector<Measurement>> runs(arms.size());
  // A sign test, at two standard deviations.
  int lead = 0;
  const auto is_unclear = [&](unsigned rounds) { return std::cmp_less(lead * lead, 4 * rounds); };
  for (unsigned round = 0; round < options_.rounds || (round < options_.most_rounds && is_unclear(round)); ++round) {
    for (std::size_t i = 0; i < arms.size(); ++i) {
      const std::size_t arm = round % 2 == 0 ? i : arms.size() - 1 - i;
      runs[arm].push_back(run(arms[arm], warm));
    }
    lead += is_slower(runs[0].back(), runs[1].back()) ? 1 : -1;
  }
  std::vector<Measurement> results(arms.size());
  std::ranges::transform(runs, results.begin(), [&](const auto& each) { return typical(each, options_.fastest); });
  return results;
}

Account Trial::account(bool warm) {
  const fs::path report = scratch_.path() / "report.jsonl";
  fs::remove(report);
  run({.layer = true}, warm, {}, {"report=" + report.string()});
  const std::string hash = shader_hash(workload_.words);
  Account account;
  const std::vector<cli::StageRecord> records = cli::read_report(report);
  for (const cli::StageRecord& record : records) {
    // The first call is the worker's empty pipeline. Each other call's time is shared with the partner's record.
    if (record.call != records.front().call) account.layer_us += record.time_us.layer;
    if (record.shader != hash) continue;
    account.totals.add(record);
    account.validated += record.time_us.validate > 0 ? 1 : 0;
    for (const auto step :
         {&cli::StepTimes::cache, &cli::StepTimes::analyse, &cli::StepTimes::specialize, &cli::StepTimes::validate}) {
      account.steps_us.*step += record.time_us.*step;
    }
  }
  if (account.totals.stages == 0) cli::fail("the layer did not see the module");
  return account;
}

Measurement Trial::statistics(const Arm& arm) { return run(arm, false, {"--statistics"}); }

Measurement Trial::rates() {
  std::vector<Measurement> runs(options_.rounds);
  for (Measurement& each : runs) each = run({.layer = true}, false, {"--threads"}, {"cache_size=0"});
  return typical(runs, options_.fastest);
}

}  // namespace whittle::bench
