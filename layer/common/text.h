// Text from shaders and users.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace whittle {

// Escapes control characters and invalid UTF-8, so that the text is safe on one line of a terminal.
std::string printable(std::string_view text);

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

// Keeps empty pieces; no text gives none.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace whittle
