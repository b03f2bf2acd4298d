#include "cli/incidents/trial.h"

#include <fmt/ranges.h>
#include <vulkan/vk_enum_string_helper.h>

#include <algorithm>

#include "cli/incidents/recreate.h"
#include "cli/support/files.h"
#include "cli/support/layer.h"
#include "core/settings/settings.h"

namespace whittle::cli {
namespace {

// The child says how far it got, since a driver may exit with any status.
constexpr std::string_view kStarted = "whittle: calling the driver\n";
constexpr std::string_view kLacks = "whittle: this device lacks ";
constexpr std::string_view kReturned = "whittle: it returned ";
constexpr std::string_view kGaveUp = "whittle: error: ";

constexpr double kSetupSeconds = 60;
// With a cold cache, a healthy call may take longer than it did in the program.
constexpr double kShortestDefaultLimit = 2;

void tell(std::string_view text) {
  fmt::print("{}", text);
  std::fflush(stdout);
}

Fate fate_of(const ChildResult& child) {
  if (const std::size_t at = child.out.rfind(kReturned); at != std::string::npos) {
    const std::string result(trimmed(std::string_view(child.out).substr(at + kReturned.size())));
    return result.starts_with("VK_ERROR") ? Fate{Fate::Kind::kFails, result} : Fate();
  }
  if (const std::size_t at = child.err.rfind(kGaveUp); at != std::string::npos && child.signal == 0) {
    throw Error(std::string(trimmed(std::string_view(child.err).substr(at + kGaveUp.size()))));
  }
  if (child.out.find(kStarted) == std::string::npos) {
    fail("the replay {} before it came to the shaders\n{}", child.ending(), child.err);
  }
  return fate_of_death(child);
}

}  // namespace

Trial try_incident(const std::filesystem::path& folder, bool rewritten, double time_limit) {
  const ScratchFolder scratch;
  // A pipeline from the driver's cache would not be compiled.
  const ChildResult child =
      run_child({own_path(), "replay", "--here", "--code", rewritten ? "rewritten" : "original", "--timeout",
                 fmt::format("{}", time_limit), folder},
                {.environment = cache_environment(scratch.path(), false), .time_limit = time_limit + kSetupSeconds});
  const Fate fate = fate_of(child);
  if (const std::size_t at = child.out.find(kLacks); at != std::string::npos && !fate.passes()) {
    const std::string_view rest = std::string_view(child.out).substr(at + kLacks.size());
    fail("there is no verdict: the call does not pass here, but this device lacks {}, which the program had enabled",
         rest.substr(0, rest.find('\n')));
  }
  return {.fate = fate, .seconds = child.seconds, .messages = child.err};
}

void try_incident_here(const Incident& incident, bool rewritten, double time_limit) {
  setenv(kDisableVariable, "1", 1);
  const VkResult result = recreate(incident, rewritten, [&](std::span<const std::string> lacking) {
    if (!lacking.empty()) tell(fmt::format("{}{}\n", kLacks, printable(fmt::format("{}", fmt::join(lacking, ", ")))));
    tell(kStarted);
    if (time_limit > 0) end_after(time_limit);
  });
  tell(fmt::format("{}{}\n", kReturned, string_VkResult(result)));
  // What the driver does at exit is no part of the question.
  std::_Exit(result < 0 ? 1 : 0);
}

double default_time_limit(const Incident& incident) {
  return incident.hang_timeout > 0 ? std::max(incident.hang_timeout, kShortestDefaultLimit)
                                   : default_settings().hang_timeout;
}

}  // namespace whittle::cli
