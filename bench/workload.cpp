#include "bench/workload.h"

#include <ctime>

#include "cli/support/layer.h"
#include "cli/support/modules.h"
#include "cli/support/specs.h"

namespace whittle {

const cli::Program cli::kProgram = {"whittle-bench", "Whittle's benchmarks. scripts/bench builds and runs them."};

namespace bench {

namespace fs = std::filesystem;

Workload::Workload(const fs::path& file)
    : path(file),
      words(cli::read_module(file)),
      module(Module::analyse(words)),
      pipelines(cli::pipelines_beside(file, module)) {}

std::vector<cli::Argument> WorkloadArguments::arguments() {
  return {
      {"paths", &paths_, "Modules, or folders of NAME.spv with optional NAME.specs (default: the samples')", "PATH"},
      {"--sample", &sample_, "Take only this many of the modules, evenly spaced", "N"}};
}

std::vector<fs::path> WorkloadArguments::files() const {
  const std::vector<std::string> samples = {cli::own_path().parent_path().parent_path() / "bench/shaders"};
  std::vector<fs::path> all = cli::find_modules(paths_.empty() ? samples : paths_);
  if (sample_ == 0 || sample_ >= all.size()) return all;
  std::vector<fs::path> chosen(sample_);
  for (std::size_t i = 0; i < sample_; ++i) chosen[i] = all[i * all.size() / sample_];
  return chosen;
}

std::string label_of(const fs::path& file) {
  const std::string name = printable(file.stem().string());
  return name.size() <= kLabelWidth ? name : ".." + name.substr(name.size() - kLabelWidth + 2);
}

double now_ms(bool cpu_time) {
  timespec now{};
  clock_gettime(cpu_time ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

}  // namespace bench
}  // namespace whittle
