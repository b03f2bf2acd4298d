#include "core/formats/store.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/formats/flight_file.h"
#include "core/system/folders.h"
#include "core/text/text.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxIncidentBytes = std::uintmax_t{256} << 20U;
constexpr std::size_t kMaxIncidents = 100;

std::optional<Incident> read_leftover(const os::File& file) {
  const std::string record = read_record(file);
  if (record.empty()) return std::nullopt;
  try {
    return Incident::from_record(record);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<Strike> strikes_of(const Incident& incident, Blow blow) {
  std::vector<Strike> all;
  for (const IncidentStage& entry : incident.stages) {
    if (entry.stage.ruling.outcome != Outcome::kOptimized) continue;
    all.push_back({.shader = entry.shader,
                   .setup = incident.setup,
                   .call = incident.call,
                   .blow = blow,
                   .incident = incident.id});
  }
  return all;
}

IncidentStore::IncidentStore() : flights_(flight_folder()), quarantine_(state_folder()) {
  if (!flights_.empty()) incidents_ = state_folder() / "incidents";
}

fs::path IncidentStore::folder_of(const std::string& id) const { return incidents_ / id; }

bool IncidentStore::holds(const std::string& id) const {
  std::error_code error;
  return !incidents_.empty() && fs::exists(folder_of(id) / kIncidentFile, error);
}

std::vector<std::string> IncidentStore::ids() const {
  std::vector<std::string> all;
  for (const fs::path& folder : os::list_folder(incidents_)) {
    if (holds(folder.filename())) all.push_back(folder.filename());
  }
  std::ranges::sort(all);
  return all;
}

bool IncidentStore::add(const Incident& incident, std::optional<Blow> blow) const {
  if (incidents_.empty()) return false;
  const bool struck = !blow || std::ranges::all_of(strikes_of(incident, *blow),
                                                   [&](const Strike& strike) { return quarantine_.add(strike); });
  const bool saved = incident.save(folder_of(incident.id));
  if (!holds(incident.id)) remove_tree(folder_of(incident.id));
  prune_folder(incidents_, kMaxIncidentBytes, kMaxIncidents);
  return struck && saved;
}

// Format 1 held a shader for any death, so unless it hung, it gets the brief hold and then another chance.
void IncidentStore::adopt(Strike strike, const Setup& setup, std::uint32_t driver_version) const {
  strike.setup = setup;
  strike.blow = Blow::kCrash;
  try {
    const Incident incident = Incident::load(folder_of(strike.incident));
    if (incident.driver_version != driver_version || incident.setup.whittle != setup.whittle)
      return remove_tree(strike.path);
    if (incident.status == kHung) strike.blow = Blow::kHang;
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a strike outlives its incident
  }
  if (quarantine_.add(strike)) remove_tree(strike.path);
}

std::vector<Strike> IncidentStore::strikes_for(const Setup& setup, std::uint32_t driver_version) const {
  const Setup format_1{.gpu = setup.gpu};
  for (const Strike& strike : quarantine_.strikes()) {
    if (strike.setup == format_1) adopt(strike, setup, driver_version);
  }
  std::vector<Strike> strikes = quarantine_.strikes();
  // One that a read-only disk has kept from being adopted still holds.
  std::erase_if(strikes, [&](const Strike& strike) { return strike.setup != setup && strike.setup != format_1; });
  return strikes;
}

// The lock is shared, so that each of two launches at once learns what to leave alone; both save the same files.
std::vector<Incident> IncidentStore::recover(const Coroner& coroner) const {
  std::vector<Incident> incidents;
  for (const fs::path& path : os::list_folder(flights_)) {
    if (is_own_flight_file(path)) continue;
    const os::File file = os::File::open_existing(path);
    if (!file || !file.try_lock_shared()) continue;
    std::optional<Incident> incident = read_leftover(file);
    // The watchdog has saved a call that hung.
    std::optional<Blow> blow;
    if (incident && !holds(incident->id)) blow = coroner ? coroner(*incident) : Blow::kDeath;
    const bool is_new = blow.has_value();
    // If the disk does not take it, the record stays for the next launch to learn from.
    const bool saved = is_new && add(*incident, blow);
    if (!is_new || saved) remove_tree(path);
    if (!is_new) continue;
    // Only now, so that code which brings the validator down as well does so once.
    incident->judge(kLoggedStages);
    if (saved) std::ignore = incident->save(folder_of(incident->id));
    incidents.push_back(std::move(*incident));
  }
  return incidents;
}

std::string IncidentStore::whereabouts(const Incident& incident) const {
  if (!holds(incident.id)) return "The incident could not be saved.";
  return fmt::format("Saved in {}\nNext: whittle replay {}", folder_of(incident.id).string(), incident.id);
}

std::string IncidentStore::obituary(const Incident& incident) const {
  return fmt::format("{} (process {}) crashed or was killed inside {}, at {}\n{}{}", printable(incident.program),
                     incident.process, incident.command(), incident.time_text("%F %T UTC"),
                     incident.stage_lines(kLoggedStages), whereabouts(incident));
}

}  // namespace whittle
