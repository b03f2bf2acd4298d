#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>

namespace whittle::cli {

// What the layer could not describe of some structures, each as a clause.
std::set<std::string> find_gaps(const nlohmann::json& described);

}  // namespace whittle::cli
