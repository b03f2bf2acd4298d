#include "incidents/selection.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "incidents/files.h"

namespace whittle {
namespace {

// Fewer digits would too often match by chance, or be meant as a name.
constexpr std::size_t kShortestHash = 6;
constexpr std::size_t kMaxListBytes = std::size_t{64} << 20U;

bool matches_wildcard(std::string_view pattern, std::string_view text) {
  const std::vector<std::string_view> pieces = split(pattern, '*');
  if (!text.starts_with(pieces.front())) return false;
  text.remove_prefix(pieces.front().size());
  for (const std::string_view piece : std::span(pieces).subspan(1, pieces.size() - 2)) {
    const std::size_t at = text.find(piece);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + piece.size());
  }
  return text.ends_with(pieces.back());
}

}  // namespace

Selection::Selection(std::span<const std::string> items, std::string_view key, Log& log) {
  for (const std::string& item : items) {
    if (!item.starts_with('@')) {
      add(item);
      continue;
    }
    try {
      const std::string text = plain_text(read_bytes(item.substr(1), kMaxListBytes));
      for (const std::string_view line : split(text, '\n')) add(trimmed(line));
    } catch (const std::runtime_error& error) {
      log.write(LogLevel::kError, "bad-setting",
                fmt::format("setting '{}': cannot use '{}': {}", key, printable(item.substr(1)), error.what()));
    }
  }
}

void Selection::add(std::string_view item) {
  if (item.find('*') != std::string_view::npos) {
    wildcards_.push_back(lower_case(item));
  } else if (!item.empty()) {
    words_.insert(lower_case(item));
  }
}

bool Selection::matches(const Stage& stage) const {
  if (words_.empty() && wildcards_.empty()) return false;
  const std::string hash = stage.hash();
  for (std::size_t digits = kShortestHash; digits <= hash.size(); ++digits) {
    if (words_.contains(std::string_view(hash).substr(0, digits))) return true;
  }
  const std::string name = lower_case(stage.name);
  return words_.contains(vulkan_stage_name(stage.kind)) || words_.contains(name) ||
         std::ranges::any_of(wildcards_, [&](const std::string& pattern) { return matches_wildcard(pattern, name); });
}

}  // namespace whittle
