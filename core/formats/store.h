// Incidents, under the state folder. Any number of processes may use it at once.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/incident.h"
#include "core/formats/quarantine.h"

namespace whittle {

// How many of an incident's stages the layer judges and logs, on the program's time.
inline constexpr std::size_t kLoggedStages = 8;

// One for each shader that Whittle rewrote in the incident.
std::vector<Strike> strikes_of(const Incident& incident, Blow blow);

class IncidentStore {
 public:
  // Says how a dead process's call ended, or nothing if it is no incident.
  using Coroner = std::function<std::optional<Blow>(const Incident&)>;

  // Without a state folder, it holds and takes nothing.
  IncidentStore();

  [[nodiscard]] std::filesystem::path folder_of(const std::string& id) const;
  [[nodiscard]] bool holds(const std::string& id) const;
  // Oldest first.
  [[nodiscard]] std::vector<std::string> ids() const;
  [[nodiscard]] const Quarantine& quarantine() const { return quarantine_; }

  // Saves it, with its strikes if there was a blow. Gives whether all was saved.
  [[nodiscard]] bool add(const Incident& incident, std::optional<Blow> blow) const;

  // Turns what dead processes left in flight into incidents, judged and if possible saved.
  std::vector<Incident> recover(const Coroner& coroner = {}) const;

  // The strikes for one setup. Those in format 1 are adopted first: they are rewritten for it, or removed if their
  // incident shows another driver or version of Whittle.
  [[nodiscard]] std::vector<Strike> strikes_for(const Setup& setup, std::uint32_t driver_version) const;

  // Such as "Saved in FOLDER", or that it could not be.
  [[nodiscard]] std::string whereabouts(const Incident& incident) const;
  // For one that recover() gave.
  [[nodiscard]] std::string obituary(const Incident& incident) const;

 private:
  void adopt(Strike strike, const Setup& setup, std::uint32_t driver_version) const;

  std::filesystem::path incidents_;
  std::filesystem::path flights_;
  Quarantine quarantine_;
};

}  // namespace whittle
