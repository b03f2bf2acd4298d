// Incidents and the quarantine, under the state folder. Any number of processes may use it at once.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "incidents/incident.h"

namespace whittle {

// How many of an incident's stages the layer judges and logs, on the program's time.
inline constexpr std::size_t kLoggedStages = 8;

// A shader that is not to be rewritten for one model of device. It is an empty file, which even a full disk tends to
// take, and it outlives its incident's folder.
struct Quarantined {
  std::string shader;
  std::string gpu;
  std::string incident;
  std::filesystem::path path;
};

class IncidentStore {
 public:
  // Without a state folder, it holds and takes nothing.
  IncidentStore();

  [[nodiscard]] std::filesystem::path folder_of(const std::string& id) const;
  // Oldest first.
  [[nodiscard]] std::vector<std::string> ids() const;
  [[nodiscard]] std::vector<Quarantined> quarantine() const;
  // What Whittle rewrote in it, unless it was only slow.
  [[nodiscard]] std::vector<Quarantined> suspects(const Incident& incident) const;

  // Puts its suspects in quarantine, and saves it. Gives whether it was saved.
  [[nodiscard]] bool add(const Incident& incident) const;
  // Ends an incident's quarantine.
  void release(const std::string& id) const;

  // Turns what dead processes left in flight into incidents, judged and if possible saved. `forgive` may refuse one.
  std::vector<Incident> recover(const std::function<bool(const Incident&)>& forgive = {}) const;

  // Such as "Saved in FOLDER", or that it could not be.
  [[nodiscard]] std::string whereabouts(const Incident& incident) const;
  // For one that recover() gave.
  [[nodiscard]] std::string obituary(const Incident& incident) const;

 private:
  [[nodiscard]] bool holds(const std::string& id) const;

  std::filesystem::path incidents_;
  std::filesystem::path quarantine_;
  std::filesystem::path flights_;
};

}  // namespace whittle
