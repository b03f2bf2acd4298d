#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/incidents/lookup.h"
#include "cli/support/subcommand.h"
#include "core/system/folders.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

std::string summary(const Incident& incident) {
  if (incident.stages.empty()) return incident.route;
  const IncidentStage& last = incident.stages.back();
  const std::size_t others = incident.stages.size() - 1;
  return fmt::format("{} {}{}{}", last.stage.kind != 0 ? vulkan_stage_name(last.stage.kind) : "module", last.shader,
                     last.stage.name.empty() ? "" : " \"" + last.stage.name + '"',
                     others == 0 ? "" : fmt::format(" and {} more", others));
}

std::set<std::string> quarantined_shaders(const IncidentStore& store, const std::string& incident = {}) {
  const std::vector<Strike> strikes = store.quarantine().strikes();
  const HeldShaders held = held_shaders(strikes);
  std::set<std::string> shaders;
  for (const Strike& strike : strikes) {
    if (held.contains(strike.shader) && (incident.empty() || strike.incident == incident))
      shaders.insert(strike.shader);
  }
  return shaders;
}

void list(const IncidentStore& store) {
  const std::vector<std::string> ids = store.ids();
  if (ids.empty()) fmt::print("No incidents.\n");
  constexpr std::string_view kRow = "{:<24}{:<8}{:<20}{}\n";
  if (!ids.empty()) fmt::print(kRow, "INCIDENT", "STATUS", "PROGRAM", "SHADERS");
  for (const std::string& id : ids) {
    try {
      const Incident incident = load_incident(store.folder_of(id));
      fmt::print(kRow, printable(id), printable(incident.status), printable(incident.program) + ' ',
                 printable(summary(incident)));
    } catch (const Error& error) {
      warn("{}", error.what());
    }
  }
  const std::set<std::string> shaders = quarantined_shaders(store);
  if (shaders.empty()) return;
  fmt::print("In quarantine: {}\nA quarantine holds only on the GPU and driver where it began.\n",
             printable(fmt::format("{}", fmt::join(shaders, ", "))));
}

std::string what_happened(const Incident& incident) {
  if (incident.status == kHung) return fmt::format("the call had not returned after {:g} s", incident.seconds);
  if (incident.status == kSlow) return fmt::format("the call returned after {:.1f} s", incident.seconds);
  return "the program crashed or was killed during the call";
}

void show(const IncidentStore& store, const fs::path& folder) {
  Incident incident = load_incident(folder);
  incident.judge(SIZE_MAX);
  const auto row = [](std::string_view key, const std::string& value) {
    fmt::print("{:<12}{}\n", key, printable(value));
  };
  row("incident:", incident.id);
  row("status:", incident.status + ": " + what_happened(incident));
  row("time:", incident.time_text("%F %T UTC"));
  row("program:", fmt::format("{} (process {})", incident.program, incident.process));
  row("device:", incident.device_name);
  row("call:", incident.command());
  row("folder:", folder);
  const std::set<std::string> shaders = quarantined_shaders(store, incident.id);
  if (!shaders.empty()) row("quarantine:", fmt::format("{}", fmt::join(shaders, ", ")));
  fmt::print("\n{}", printable_lines(incident.stage_lines(SIZE_MAX)));
}

void clear(const IncidentStore& store, const std::vector<std::string>& names) {
  std::set<std::string> ids;
  for (const Strike& entry : store.quarantine().strikes()) {
    if (names.empty() || std::ranges::count(names, entry.incident) > 0) ids.insert(entry.incident);
  }
  if (names.empty()) std::ranges::copy(store.ids(), std::inserter(ids, ids.end()));
  // A quarantine outlives its incident's folder, so its id need not be a stored one.
  for (const std::string& name : names) {
    if (!ids.contains(name)) ids.insert(find_stored_incident(name).filename());
  }
  const std::size_t before = quarantined_shaders(store).size();
  for (const std::string& id : ids) {
    store.quarantine().release(id);
    remove_tree(store.folder_of(id));
    if (fs::exists(store.folder_of(id)) || !quarantined_shaders(store, id).empty()) {
      fail("cannot remove incident {} from {}", id, state_folder().string());
    }
  }
  fmt::print("Cleared {}; {} left quarantine.\n", count_of(ids.size(), "incident"),
             count_of(before - std::min(before, quarantined_shaders(store).size()), "shader"));
}

class Incidents : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    return {{"action",
             &action_,
             "What to do (default: list). clear also ends the quarantine",
             "ACTION",
             false,
             {"list", "show", "clear"}},
            {"incidents", &names_, std::string(kIncidentHelp) + " (default: show the last, clear all)", "INCIDENT"}};
  }

  int run() override {
    const IncidentStore store;
    store.recover();
    if (action_ == "clear") {
      clear(store, names_);
    } else if (action_ == "show") {
      if (names_.empty()) names_ = {"last"};
      for (const std::string& name : names_) show(store, find_incident(name));
    } else {
      if (!names_.empty()) fail("list takes no incident; use show");
      list(store);
    }
    return 0;
  }

 private:
  std::string action_;
  std::vector<std::string> names_;
};

const Registration<Incidents> registration("incidents", "List, show or clear the driver calls that hung or died");

}  // namespace
}  // namespace whittle::cli
