// Executes random programs with and without the optimizer. The work is done in a child process, which is replaced
// when it dies, so that a crash or a hang in any of the tools costs one program and not the run.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <chrono>
#include <cstring>

#include "support/lavapipe.h"
#include "trial.h"

namespace whittle::test {
namespace {

// Indexed by Step.
constexpr std::array kStepNames = {"glslang",   "spirv-opt",           "Whittle",
                                   "validator", "driver on the input", "driver on Whittle's output"};
// Hundreds of times the usual. It also bounds the memory that a runaway compiler can take.
constexpr itimerval kCpuTimeForAProgram{.it_value = {.tv_sec = 6}};

struct Settings {
  std::uint64_t first = 1;
  std::uint64_t count = 300;
  std::uint32_t size = 60;
  std::uint64_t max_failures = 10;
  std::filesystem::path out = "random-program-failures";
  std::string driver;
  bool save_all = false;
};

// Shared with the child.
struct Progress {
  std::uint64_t seed = 0;
  Step step = Step::kGlslang;
  bool started = false;
  std::optional<std::uint64_t> crashed_glslang;  // the last seed that did
  bool saving = false;                           // this seed is being run again, to write its reproducer
  std::uint64_t same = 0;
  std::uint64_t same_after_spirv_opt = 0;
  std::uint64_t failures = 0;
  std::array<double, kStepNames.size()> seconds{};
};

bool finished(const Settings& settings, const Progress& progress) {
  return progress.seed - settings.first >= settings.count || progress.failures >= settings.max_failures;
}

bool blames_whittle(Outcome outcome) { return outcome != Outcome::kSame && outcome != Outcome::kNoValidInput; }

Environment driver_environment(const Settings& settings) {
  Environment environment = lavapipe_environment();
  if (!settings.driver.empty()) environment["VK_ICD_FILENAMES"] = settings.driver;
  // Compiling is nearly all of the cost, so LLVM optimizes nothing and works on the narrowest vectors.
  environment.insert(
      {{"GALLIVM_PERF", "nopt"}, {"LP_NATIVE_VECTOR_WIDTH", "128"}, {"LP_NUM_THREADS", "0"}, {"DISABLE_WHITTLE", "1"}});
  return environment;
}

void work(const Settings& settings, Progress& progress) {
  const ScopedEnvironment environment(driver_environment(settings));
  const gpu::Device device;
  progress.started = true;
  std::clock_t step_began = std::clock();
  Trial trial{.size = settings.size, .begin_step = [&](Step step) {
                const std::clock_t now = std::clock();
                progress.seconds.at(static_cast<std::size_t>(std::exchange(progress.step, step))) +=
                    static_cast<double>(now - std::exchange(step_began, now)) / CLOCKS_PER_SEC;
              }};
  while (!finished(settings, progress)) {
    setitimer(ITIMER_PROF, &kCpuTimeForAProgram, nullptr);
    trial.seed = progress.seed;
    trial.glslang_crashed = progress.crashed_glslang == progress.seed;
    trial.folder.reset();
    if (progress.saving || settings.save_all) trial.folder = settings.out / std::to_string(trial.seed);
    const TrialResult result = run_trial(device, trial);
    // A fault that does not come back on the second run still counts.
    const bool failed = progress.saving || blames_whittle(result.plain) || blames_whittle(result.after_spirv_opt);
    if (failed && !trial.folder) {
      progress.saving = true;
      continue;
    }
    fmt::print("{}", result.message);
    if (failed) fmt::print("FAILED: {}\n", trial.folder->string());
    std::fflush(stdout);
    progress.failures += failed ? 1 : 0;
    progress.same += result.plain == Outcome::kSame ? 1 : 0;
    progress.same_after_spirv_opt += result.after_spirv_opt == Outcome::kSame ? 1 : 0;
    progress.saving = false;
    const std::uint64_t programs = ++progress.seed - settings.first;
    if (programs % 1000 == 0)
      fmt::print(stderr, "{} of {} programs, {} failed\n", programs, settings.count, progress.failures);
  }
}

void note_death(const Settings& settings, Progress& progress, int status) {
  if (!progress.started) throw std::runtime_error("no Vulkan device");
  if (progress.step == Step::kGlslang && std::exchange(progress.crashed_glslang, progress.seed) != progress.seed)
    return;
  const bool whittle = progress.saving || progress.step == Step::kWhittle || progress.step == Step::kDriverOnOutput;
  progress.saving = whittle && !progress.saving;
  if (progress.saving) return;
  fmt::print("seed {}: {} in {}\n", progress.seed, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "an error",
             kStepNames.at(static_cast<std::size_t>(progress.step)));
  if (whittle) fmt::print("FAILED: {}\n", (settings.out / std::to_string(progress.seed)).string());
  progress.failures += whittle ? 1 : 0;
  ++progress.seed;
}

int run(const Settings& settings) {
  void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  Progress& progress = *new (shared) Progress{.seed = settings.first};
  while (!finished(settings, progress)) {
    std::fflush(stdout);
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (child == 0) {
      work(settings, progress);
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (status != 0) note_death(settings, progress, status);
  }

  const std::uint64_t programs = progress.seed - settings.first;
  for (std::size_t step = 0; step < kStepNames.size(); ++step) {
    fmt::print("{:8.1f} s of CPU in {}\n", progress.seconds.at(step), kStepNames.at(step));
  }
  fmt::print("{} programs: {} the same, {} the same after spirv-opt, {} failed\n", programs, progress.same,
             progress.same_after_spirv_opt, progress.failures);
  // Other tools' faults lose a few programs. Losing many would leave a run that passes and shows nothing.
  const bool compared_most = std::min(progress.same, progress.same_after_spirv_opt) * 10 >= programs * 9;
  return progress.failures == 0 && compared_most ? 0 : 1;
}

}  // namespace
}  // namespace whittle::test

int main(int argc, char** argv) try {
  whittle::test::Settings settings;
  CLI::App app("Executes random programs with and without Whittle's optimizer, and compares the results.");
  app.option_defaults()->always_capture_default();
  app.add_option("--first", settings.first, "The first seed");
  app.add_option("--count", settings.count, "How many programs");
  app.add_option("--size", settings.size, "About how many operations a program has")->check(CLI::Range(1, 2000));
  app.add_option("--max-failures", settings.max_failures, "Stop after this many")->check(CLI::PositiveNumber);
  app.add_option("--out", settings.out, "Where reproducers go, in a folder for each seed");
  app.add_option("--driver", settings.driver, "Another driver's manifest, for a second opinion")
      ->check(CLI::ExistingFile);
  app.add_flag("--save-all", settings.save_all, "Save the programs that pass, too");
  CLI11_PARSE(app, argc, argv);
  return whittle::test::run(settings);
} catch (const std::exception& error) {
  std::fprintf(stderr, "random-programs: %s\n", error.what());
  return 2;
}
