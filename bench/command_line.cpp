// `whittle opt` as a user runs it: the process, both validations and the files.
#include "bench/workload.h"
#include "cli/support/files.h"
#include "cli/support/layer.h"
#include "cli/support/statistics.h"

namespace whittle::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kRounds = 9;

class CommandLine : public cli::Subcommand {
 public:
  std::vector<cli::Argument> arguments() override { return workloads_.arguments(); }

  int run() override {
    const cli::ScratchFolder scratch;
    const fs::path output = scratch.path() / "out.spv";
    fmt::print("{:<{}} {:>10} {:>10} {:>10}\n", "whittle opt, first pipeline", kLabelWidth, "in", "out", "ms");
    for (const fs::path& file : workloads_.files()) {
      std::vector<std::string> command = {cli::own_path().replace_filename("whittle"), "opt", file, "-o", output};
      if (const fs::path specs = fs::path(file).replace_extension(".specs"); fs::exists(specs)) {
        command.insert(command.end(), {"--spec-file", specs});
        if (Workload(file).pipelines.size() > 1) command.insert(command.end(), {"--pipeline", "1"});
      }
      std::vector<double> times(kRounds);
      for (double& time : times) {
        const cli::ChildResult result = cli::run_child(command);
        if (result.status != 0) cli::fail("{} {}: {}", cli::shell_words(command), result.ending(), result.err);
        time = 1e3 * result.seconds;
      }
      fmt::print("{:<{}} {:>10} {:>10} {:>10.2f}\n", label_of(file), kLabelWidth,
                 cli::format_bytes(fs::file_size(file)), cli::format_bytes(fs::file_size(output)), cli::median(times));
    }
    return 0;
  }

 private:
  WorkloadArguments workloads_;
};

const cli::Registration<CommandLine> registration("command-line", "Time `whittle opt`");

}  // namespace
}  // namespace whittle::bench
