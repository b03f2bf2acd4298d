// Measuring one module, with and without the layer, in alternating fresh processes.
#pragma once

#include <map>

#include "bench/pipelines/measurement.h"
#include "bench/workload.h"
#include "cli/support/files.h"
#include "cli/support/layer.h"
#include "cli/support/report.h"

namespace whittle::bench {

struct TrialOptions {
  std::vector<std::string> settings;
  unsigned rounds = 5;
  unsigned most_rounds = 0;  // while it is unclear whether the layer is slower
  unsigned batch = 1;
  bool cpu_time = false;
  bool fastest = false;  // rather than the median
  double time_limit = 300;
};

// One way to create the pipelines.
struct Arm {
  bool layer = false;
  std::string ready_made;  // a folder of NAME.N.spv, or empty
};

// What the layer's report says of the module.
struct Account {
  cli::ReportTotals totals;
  cli::StepTimes steps_us;
  double layer_us = 0;
  std::size_t validated = 0;
};

// A worker that fails throws cli::Error.
class Trial {
 public:
  Trial(const std::filesystem::path& file, TrialOptions options);

  [[nodiscard]] const Workload& workload() const { return workload_; }

  // Beyond both 5% and 0.1 ms a pipeline.
  [[nodiscard]] bool is_slower(const Measurement& driver, const Measurement& layer) const;

  // Each arm's typical figures. The first two arms are the driver alone and the layer. Warm arms are run once first, to
  // fill their caches.
  std::vector<Measurement> time(std::span<const Arm> arms, bool warm);
  // A run of its own, since writing the report takes time.
  Account account(bool warm);
  Measurement statistics(const Arm& arm);
  // The layer's cache is off and the driver's is hit, so nearly all the work is the layer's.
  Measurement rates();

 private:
  Measurement run(const Arm& arm, bool warm, const std::vector<std::string>& flags = {},
                  const std::vector<std::string>& settings = {});

  TrialOptions options_;
  Workload workload_;
  cli::ScratchFolder scratch_;
  std::vector<std::string> command_;
};

}  // namespace whittle::bench
