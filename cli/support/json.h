#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace whittle::cli {

// Indented, and ending in a newline. Invalid UTF-8, which names from shaders may hold, becomes U+FFFD.
inline std::string to_text(const nlohmann::json& json) {
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

// A total is null until something is added to it.
template <class Number>
void add_to(nlohmann::json& total, Number amount) {
  total = total.is_null() ? amount : total.get<Number>() + amount;
}

}  // namespace whittle::cli
