#include "incidents/store.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/folders.h"
#include "common/text.h"
#include "incidents/flight_file.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxIncidentBytes = std::uintmax_t{256} << 20U;
constexpr std::size_t kMaxIncidents = 100;
constexpr std::size_t kMaxQuarantined = 10'000;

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

IncidentStore::IncidentStore() : flights_(flight_folder()) {
  if (flights_.empty()) return;
  incidents_ = state_folder() / "incidents";
  quarantine_ = state_folder() / "quarantine-v1";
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

std::vector<Quarantined> IncidentStore::quarantine() const {
  std::vector<Quarantined> all;
  for (const fs::path& path : os::list_folder(quarantine_)) {
    const std::string name = path.filename();
    const std::vector<std::string_view> parts = split(name, '.');
    if (parts.size() == 3) all.push_back({std::string(parts[0]), std::string(parts[1]), std::string(parts[2]), path});
  }
  return all;
}

std::vector<Quarantined> IncidentStore::suspects(const Incident& incident) const {
  std::vector<Quarantined> all;
  for (const IncidentStage& entry : incident.stages) {
    if (incident.status == kSlow || entry.stage.ruling.outcome != Outcome::kOptimized) continue;
    all.push_back({entry.shader, incident.gpu, incident.id,
                   quarantine_ / fmt::format("{}.{}.{}", entry.shader, incident.gpu, incident.id)});
  }
  return all;
}

bool IncidentStore::add(const Incident& incident) const {
  if (incidents_.empty()) return false;
  const bool marked = std::ranges::all_of(suspects(incident),
                                          [](const Quarantined& suspect) { return os::write_file(suspect.path, {}); });
  const bool saved = incident.save(folder_of(incident.id));
  if (!holds(incident.id)) remove_tree(folder_of(incident.id));
  prune_folder(incidents_, kMaxIncidentBytes, kMaxIncidents);
  prune_folder(quarantine_, kMaxIncidentBytes, kMaxQuarantined);
  return marked && saved;
}

void IncidentStore::release(const std::string& id) const {
  for (const Quarantined& entry : quarantine()) {
    if (entry.incident == id) remove_tree(entry.path);
  }
}

// The lock is shared, so that each of two launches at once learns what to leave alone; both save the same files.
std::vector<Incident> IncidentStore::recover(const std::function<bool(const Incident&)>& forgive) const {
  std::vector<Incident> incidents;
  for (const fs::path& path : os::list_folder(flights_)) {
    const os::File file = os::File::open_existing(path);
    if (!file || !file.try_lock_shared()) continue;
    std::optional<Incident> incident = read_leftover(file);
    // The watchdog has saved a call that hung.
    const bool is_new = incident && !holds(incident->id) && !(forgive && forgive(*incident));
    // If the disk does not take it, the record stays for the next launch to learn from.
    const bool saved = is_new && add(*incident);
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
