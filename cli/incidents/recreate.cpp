#include "cli/incidents/recreate.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/replaying/recreation.h"

namespace whittle::cli {
namespace {

using nlohmann::json;

StageCode code_of(const Stage& stage, bool rewritten) {
  const auto words = rewritten ? stage.driver_words() : stage.original_words();
  if (!words.empty())
    return {.words = words, .frozen = rewritten && stage.rewritten() && !stage.ruling.needs_constants};
  fail(
      "the code of a {} stage is not in the incident: it came without SPIR-V, its file is gone, or it is in a "
      "pipeline library (with dump_dir set, the code of every library is kept)",
      vulkan_stage_name(stage.kind));
}

Sources sources_of(const Incident& incident, bool rewritten) {
  const auto code = [&incident, rewritten](const std::string& variant) {
    const auto found = std::ranges::find(incident.stages, variant, &IncidentStage::variant);
    if (found == incident.stages.end()) fail("the incident has no stage {}", variant);
    return code_of(found->stage, rewritten);
  };
  return {.code = code, .object = [](const std::string& id) -> json { fail("the incident has no object {}", id); }};
}

}  // namespace

VkResult recreate(const Incident& incident, bool rewritten, const Starting& starting) try {
  const json description = json::parse(incident.json);
  const ReplayDevice device(description.at("device"));
  if (!device.is_as_recorded) {
    warn("the incident is from another device or driver version ({}); this is {}", incident.device_name, device.name);
  }
  const std::vector<std::string> lacking(device.abilities.lacking.begin(), device.abilities.lacking.end());
  for (const std::string& name : lacking) warn("this device lacks {}", json(name).dump());
  Recreation recreation(device, sources_of(incident, rewritten));
  starting(lacking);
  if (incident.route == kModuleRoute) return recreation.try_module(code_of(incident.stages.at(0).stage, rewritten));
  return recreation.call(description.at("create_infos")).result;
} catch (const json::exception& error) {
  fail("{} is damaged: {}", kIncidentFile, error.what());
}

}  // namespace whittle::cli
