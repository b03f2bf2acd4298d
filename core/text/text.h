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

// Trimmed, and without a pair of quotation marks around all of it.
std::string_view unquoted(std::string_view text);

// The contents of a text file, without a byte-order mark and with LF for every line end. Throws std::runtime_error,
// with the cause, if it is not in UTF-8 or a like encoding.
std::string plain_text(std::string bytes);

// Keeps empty pieces; no text gives none.
std::vector<std::string_view> split(std::string_view text, char separator);

// What stands between runs of any of the separators.
std::vector<std::string_view> words_of(std::string_view text, std::string_view separators);

// A line up to its comment, which starts at a # that begins a word outside quotation marks.
std::string_view without_comment(std::string_view line);

// Splits at commas and line ends outside quotation marks, which count only at the start of a word. The items are
// trimmed, keep their marks, and are not empty.
std::vector<std::string_view> split_list(std::string_view text);

}  // namespace whittle
