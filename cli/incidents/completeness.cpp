#include "cli/incidents/completeness.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/replaying/gaps.h"
#include "cli/support/messages.h"

namespace whittle::cli {

using nlohmann::json;

void require_whole(const Incident& incident) try {
  json description = json::parse(incident.json);
  json& device = description.at("device").at("create_info");
  // A replay makes its own queue.
  device.erase("pQueueCreateInfos");
  std::set<std::string> gaps = find_gaps(device);
  gaps.merge(find_gaps(description.at("create_infos")));
  if (gaps.empty()) return;
  fail("the call in incident {} cannot be replayed, so there is no verdict on the driver or the shaders:\n  {}",
       incident.id, fmt::join(gaps, "\n  "));
} catch (const json::exception& error) {
  fail("{} is damaged: {}", kIncidentFile, error.what());
}

}  // namespace whittle::cli
