#include <algorithm>
#include <chrono>
#include <thread>

#include "cli/support/messages.h"
#include "cli/support/subcommand.h"
#include "core/formats/live_switch.h"

namespace whittle::cli {
namespace {

using namespace std::chrono_literals;

const char* name_of(Version version) { return version == Version::kOriginal ? "original" : "optimized"; }

bool has_followed(const LiveSwitch& live) {
  const std::optional<LiveSwitch::State> state = live.read();
  return state && state->bound == state->wanted;
}

class Toggle : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    return {
        {"version", &version_, "Switch to this one (default: the other)", "VERSION", false, {"original", "optimized"}},
        {"--pid", &process_, "Only this process (default: every one that has ab_live)", "PID"}};
  }

  [[nodiscard]] std::string footer() const override {
    return "Start the program with `whittle run --set ab_live=true -- COMMAND`. The version is chosen when a pipeline "
           "is bound,\nso a command buffer that was recorded earlier keeps its version until it is recorded again.";
  }

  int run() override {
    std::vector<LiveSwitch> switches = LiveSwitch::find_all();
    if (process_ != 0) std::erase_if(switches, [&](const LiveSwitch& live) { return live.process() != process_; });
    if (switches.empty()) {
      fail("{} running with the setting ab_live",
           process_ == 0 ? "no program is" : fmt::format("process {} is not", process_));
    }
    const Version wanted = choose(switches.front());
    for (const LiveSwitch& live : switches) {
      if (!live.want(wanted)) fail_with_errno(fmt::format("cannot switch process {}", live.process()));
    }
    const auto deadline = std::chrono::steady_clock::now() + 1s;
    do {
      std::this_thread::sleep_for(20ms);
    } while (!std::ranges::all_of(switches, has_followed) && std::chrono::steady_clock::now() < deadline);

    for (const LiveSwitch& live : switches) {
      fmt::print("process {}: {} shaders{}\n", live.process(), name_of(wanted),
                 has_followed(live)
                     ? ""
                     : ", once it binds a pipeline; command buffers that it recorded earlier do not change");
    }
    return 0;
  }

 private:
  [[nodiscard]] Version choose(const LiveSwitch& first) const {
    if (!version_.empty()) return version_ == name_of(Version::kOriginal) ? Version::kOriginal : Version::kOptimized;
    return first.read().value_or(LiveSwitch::State()).wanted == Version::kOriginal ? Version::kOptimized
                                                                                   : Version::kOriginal;
  }

  std::string version_;
  unsigned process_ = 0;
};

const Registration<Toggle> registration("toggle", "Switch a running program between original and optimized shaders");

}  // namespace
}  // namespace whittle::cli
