// The shaders that a benchmark runs on.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/support/subcommand.h"
#include "whittle/optimizer.h"

namespace whittle::bench {

struct Workload {
  // Reads NAME.spv, with the pipelines in NAME.specs if there is one.
  explicit Workload(const std::filesystem::path& file);

  std::filesystem::path path;
  std::vector<std::uint32_t> words;
  Module module;
  std::vector<std::vector<SpecValue>> pipelines;
};

// The paths and --sample.
class WorkloadArguments {
 public:
  [[nodiscard]] std::vector<cli::Argument> arguments();
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

 private:
  std::vector<std::string> paths_;
  unsigned sample_ = 0;
};

// The file's name without .spv, printable, and cut to fit a table's first column.
std::string label_of(const std::filesystem::path& file);
inline constexpr std::size_t kLabelWidth = 32;

// The steady clock, or the processor time of all this process's threads.
double now_ms(bool cpu_time);

}  // namespace whittle::bench
