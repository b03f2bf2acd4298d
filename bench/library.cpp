// The library's three steps, under Google Benchmark.
#include <benchmark/benchmark.h>

#include <list>

#include "bench/workload.h"
#include "cli/support/messages.h"
#include "whittle/validate.h"

namespace whittle::bench {
namespace {

// As the layer asks: one entry point, without debug information.
Options options_for(const Workload& workload, std::size_t pipeline) {
  return {.entry_point = workload.module.entry_points().empty() ? std::nullopt : std::optional<std::size_t>(0),
          .values = workload.pipelines[pipeline % workload.pipelines.size()],
          .strip_debug = true};
}

void analyse(benchmark::State& state, const Workload* workload) {
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(Module::analyse(workload->words));
  state.counters["bytes_in"] = static_cast<double>(std::span(workload->words).size_bytes());
  state.counters["bytes_held"] = static_cast<double>(workload->module.memory_bytes());
}

// These two take the pipelines in turn, so their times are means for one.
void specialize(benchmark::State& state, const Workload* workload) {
  std::size_t pipeline = 0;
  std::size_t words = 0;
  while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(workload->pipelines.size()))) {
    for (std::size_t i = 0; i < workload->pipelines.size(); ++i) {
      words += workload->module.specialize(options_for(*workload, pipeline++)).words.size();
    }
  }
  state.counters["bytes_out"] = static_cast<double>(words * sizeof(std::uint32_t)) / static_cast<double>(pipeline);
}

void validate(benchmark::State& state, const Workload* workload) {
  const Rules rules = find_rules(workload->words).rules.value_or(Rules{});
  std::vector<Result> results(workload->pipelines.size());
  for (std::size_t i = 0; i < results.size(); ++i) results[i] = workload->module.specialize(options_for(*workload, i));
  while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(results.size()))) {
    for (const Result& result : results) {
      if (const std::optional<std::string> fault = find_fault(result.words, rules)) {
        return state.SkipWithError(fault->c_str());
      }
    }
  }
}

class Library : public cli::Subcommand {
 public:
  std::vector<cli::Argument> arguments() override {
    std::vector<cli::Argument> arguments = workloads_.arguments();
    arguments.push_back(
        {"--with", &flags_, "Pass --benchmark_FLAG to Google Benchmark, as in --with filter=analyse", "FLAG=VALUE"});
    return arguments;
  }

  int run() override {
    std::string program = cli::kProgram.name;
    std::vector<char*> argv = {program.data()};
    for (std::string& flag : flags_) argv.push_back(flag.insert(0, "--benchmark_").data());
    int argc = static_cast<int>(argv.size());
    benchmark::Initialize(&argc, argv.data());
    if (benchmark::ReportUnrecognizedArguments(argc, argv.data())) return 1;

    std::list<Workload> workloads;
    for (const std::filesystem::path& file : workloads_.files()) {
      const Workload& workload = workloads.emplace_back(file);
      if (!workload.module.refusal().empty()) {
        cli::warn("{} is left alone: {}", file.string(), workload.module.refusal());
        continue;
      }
      for (const auto& [name, step] : {std::pair("analyse/", &analyse), std::pair("specialize/", &specialize),
                                       std::pair("validate/", &validate)}) {
        benchmark::RegisterBenchmark((name + label_of(file)).c_str(), step, &workload)->Unit(benchmark::kMicrosecond);
      }
    }
    return benchmark::RunSpecifiedBenchmarks() == 0 ? 1 : 0;
  }

 private:
  WorkloadArguments workloads_;
  std::vector<std::string> flags_;
};

const cli::Registration<Library> registration("library", "Time analyse, specialize and validate");

}  // namespace
}  // namespace whittle::bench
