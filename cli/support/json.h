#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace whittle::cli {

// Indented, and ending in a newline. Invalid UTF-8, which names from shaders may hold, becomes U+FFFD.
inline std::string to_text(const nlohmann::json& json) {
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace whittle::cli
