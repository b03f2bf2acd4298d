// An incident in the form that goes to a driver's makers: one version of each stage's code, and nothing that is not
// needed.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "cli/incidents/shrink.h"
#include "core/formats/incident.h"

namespace whittle::cli {

// With the original or the rewritten code as its only code.
Incident with_code(Incident incident, bool rewritten);

// Every stage with that shader gets these words instead.
Incident with_shader(Incident incident, const std::string& shader, const Words& words);

// The call's create infos, if they can be told apart: linked shader objects cannot.
std::size_t separable_infos(const Incident& incident);
// With only some of them, and their stages.
Incident with_infos(Incident incident, const std::set<std::size_t>& kept);

// The incident, each shader as text too, and a README.txt. It replaces what an earlier call wrote there.
void write_reproducer(Incident incident, const std::string& fate, const std::filesystem::path& folder);

}  // namespace whittle::cli
