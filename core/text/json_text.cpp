#include "core/text/json_text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace whittle {

std::string json_text(std::string_view text) {
  // Every driver call is recorded with several names, and nearly all are plain.
  const auto plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  if (std::ranges::all_of(text, plain)) return '"' + std::string(text) + '"';
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace whittle
