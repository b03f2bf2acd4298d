#include "core/text/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

namespace whittle {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

// Word processors and web pages curl them.
constexpr auto kQuotationMarks = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}});

struct Quotation {
  std::string_view inside;
  std::size_t length = 0;  // with its marks; 0 if the text does not start with one
};

Quotation leading_quotation(std::string_view text) {
  for (const auto& [opening, closing] : kQuotationMarks) {
    const std::size_t end = text.starts_with(opening) ? text.find(closing, opening.size()) : std::string_view::npos;
    if (end != std::string_view::npos) return {text.substr(opening.size(), end - opening.size()), end + closing.size()};
  }
  return {};
}

// The first place outside quotation marks for which `wanted` holds, or the text's size.
template <class Wanted>
std::size_t find_unquoted(std::string_view text, const Wanted& wanted) {
  std::size_t at = 0;
  while (at < text.size() && !wanted(at)) {
    const bool starts_word = at == 0 || std::string_view(" \t,=@").find(text[at - 1]) != std::string_view::npos;
    at += std::max<std::size_t>(starts_word ? leading_quotation(text.substr(at)).length : 0, 1);
  }
  return at;
}

}  // namespace

std::string printable(std::string_view text) {
  // fmt's debug form does the work. Its quotation marks go, and with them the need to escape quotes and backslashes.
  const std::string quoted = fmt::format("{:?}", text);
  std::string result;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    result += quoted[i];
  }
  return result;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  // Not std::tolower, which follows the program's locale.
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string_view unquoted(std::string_view text) {
  text = trimmed(text);
  const Quotation quotation = leading_quotation(text);
  return quotation.length == text.size() ? quotation.inside : text;
}

std::string plain_text(std::string bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || bytes.find('\0') != std::string::npos) {
    throw std::runtime_error("it is binary or UTF-16; save it as UTF-8 text");
  }
  if (bytes.starts_with(kByteOrderMark)) bytes.erase(0, kByteOrderMark.size());
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    // A string's terminator may be read.
    if (bytes[at] != '\r' || bytes[at + 1] != '\n') text += bytes[at] == '\r' ? '\n' : bytes[at];
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::string_view without_comment(std::string_view line) {
  const auto starts_comment = [&](std::size_t at) {
    return line[at] == '#' && (at == 0 || kBlanks.find(line[at - 1]) != std::string_view::npos);
  };
  return trimmed(line.substr(0, find_unquoted(line, starts_comment)));
}

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  while (!text.empty()) {
    const std::size_t end = find_unquoted(text, [&](std::size_t at) { return text[at] == ',' || text[at] == '\n'; });
    if (const std::string_view item = trimmed(text.substr(0, end)); !item.empty()) items.push_back(item);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return items;
}

}  // namespace whittle
