#include "cli/ab/launch.h"

#include <algorithm>

#include "cli/ab/measured.h"
#include "cli/support/layer.h"

namespace whittle::cli::ab {

namespace fs = std::filesystem;

ChildResult launch(const Plan& plan, std::vector<std::string> settings, ChildOptions options, const fs::path& folder) {
  settings.insert(settings.end(), {"measure_dir=" + folder.string(), "capture_frames=" + plan.capture,
                                   fmt::format("exit_after_frames={}", plan.frames)});
  options.environment.merge(layer_environment(settings));
  options.time_limit = plan.timeout;
  return run_and_keep(plan.command, options, plan.compare, folder);
}

std::vector<Output> outputs_of(const Plan& plan, const fs::path& folder) {
  std::vector<Output> outputs = kept_outputs(plan.compare, !plan.ignore_stdout, folder);
  std::map<std::uint64_t, unsigned> processes;
  for (const Capture& capture : read_captures(folder)) {
    const unsigned process = ++processes[capture.number];
    const std::string suffix = process == 1 ? "" : fmt::format(" of process {}", process);
    outputs.push_back({Output::Kind::kFrame, fmt::format("frame {}{}", capture.number, suffix), folder / capture.file});
  }
  return outputs;
}

std::vector<Samples> gather_samples(const Plan& plan, const std::vector<fs::path>& a, const std::vector<fs::path>& b) {
  std::vector<Samples> all;
  for (const auto& [folders, arm] : {std::pair(&a, &Samples::a), std::pair(&b, &Samples::b)}) {
    for (const fs::path& folder : *folders) {
      for (const Output& output : outputs_of(plan, folder)) {
        auto found = std::ranges::find_if(
            all, [&](const Samples& samples) { return samples.kind == output.kind && samples.name == output.name; });
        if (found == all.end()) found = all.insert(found, {output.kind, output.name});
        ((*found).*arm).push_back(output.file);
      }
    }
  }
  // A program that runs for a fixed time reaches more frames in the faster arm.
  std::erase_if(all, [](const Samples& samples) { return samples.a.empty() || samples.b.empty(); });
  return all;
}

}  // namespace whittle::cli::ab
