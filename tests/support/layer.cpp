#include "support/layer.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/lavapipe.h"

namespace whittle::test {

Environment LayerRun::environment(Environment extra) const {
  extra.merge(lavapipe_environment());
  extra.insert({{"WHITTLE", "1"},
                {"DISABLE_WHITTLE", std::nullopt},
                {"XDG_DATA_DIRS", WHITTLE_SHARE ":/usr/local/share:/usr/share"},
                {"XDG_DATA_HOME", folder_ / "data"},
                {"XDG_CACHE_HOME", folder_ / "cache"},
                {"XDG_STATE_HOME", folder_ / "state"},
                {"VK_WHITTLE_REPORT", folder_ / "report.jsonl"}});
  return extra;
}

std::vector<StageRecord> LayerRun::report() const {
  std::vector<StageRecord> records;
  std::ifstream file(folder_ / "report.jsonl");
  for (std::string line; std::getline(file, line);) {
    const auto json = nlohmann::json::parse(line);
    records.push_back(
        {json.at("stage"), json.at("outcome"), json.at("reason"), json.at("bytes_in"), json.at("bytes_out")});
  }
  return records;
}

}  // namespace whittle::test
