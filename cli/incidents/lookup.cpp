#include "cli/incidents/lookup.h"

#include <fmt/ranges.h>

namespace whittle::cli {

namespace fs = std::filesystem;

fs::path find_stored_incident(const std::string& name) {
  const IncidentStore store;
  store.recover();
  std::vector<std::string> ids = store.ids();
  if (lower_case(name) == "last") {
    if (ids.empty()) fail("there are no incidents");
    // Ids begin with the time, but only to the second.
    const std::string second = ids.back().substr(0, ids.back().rfind('-'));
    std::erase_if(ids, [&](const std::string& id) { return !id.starts_with(second); });
    return store.folder_of(
        std::ranges::max(ids, {}, [&](const std::string& id) { return load_incident(store.folder_of(id)).time_ms; }));
  }
  std::erase_if(ids, [&](const std::string& id) {
    std::error_code error;
    return name.empty() || (!id.starts_with(lower_case(name)) && !fs::equivalent(name, store.folder_of(id), error));
  });
  if (ids.empty()) fail("there is no incident '{}'; `whittle incidents` lists them", name);
  if (ids.size() > 1) fail("'{}' could be any of {}", name, fmt::join(ids, ", "));
  return store.folder_of(ids.front());
}

fs::path find_incident(const std::string& name) {
  const fs::path path = fs::path(name).filename() == kIncidentFile ? fs::absolute(name).parent_path() : fs::path(name);
  std::error_code error;
  if (fs::exists(path / kIncidentFile, error)) return fs::canonical(path);
  if (name.find('/') != std::string::npos) fail("{} is not an incident: it has no {}", name, kIncidentFile);
  return find_stored_incident(name);
}

Incident load_incident(const fs::path& folder) {
  try {
    return Incident::load(folder);
  } catch (const std::runtime_error& error) {
    fail("cannot read the incident in {}: {}", folder.string(), error.what());
  }
}

}  // namespace whittle::cli
