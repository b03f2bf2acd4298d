#include "layer/interventions/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "core/system/files.h"
#include "core/text/text.h"

namespace whittle {
namespace {

// Fewer digits would too often match by chance, or be meant as a name.
constexpr std::size_t kShortestHash = 6;
constexpr std::size_t kHashDigits = 16;
// What `xxhsum -H2` prints.
constexpr std::size_t kDigestDigits = 32;
constexpr std::string_view kHexadecimal = "0123456789abcdef";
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

// The digits of HASH, 0xHASH, or a file of a dump or an incident, such as shaders/HASH-VARIANT.spv. Nothing if the word
// has none of these shapes; their number is not checked.
std::optional<std::string_view> hash_digits(std::string_view word) {
  if (word.ends_with(".spv") || word.ends_with(".spvasm") || word.ends_with(".json")) {
    word.remove_prefix(word.find_last_of("/\\") + 1);
    word = word.substr(0, word.find('.'));
  }
  if (word.find('-') == kHashDigits) word = word.substr(0, kHashDigits);
  if (word.starts_with("0x")) word.remove_prefix(2);
  if (word.empty() || word.find_first_not_of(kHexadecimal) != std::string_view::npos) return std::nullopt;
  return word.size() == kDigestDigits ? word.substr(0, kHashDigits) : word;
}

std::optional<std::string> as_hash_or_stage(std::string_view word) {
  const std::string_view digits = hash_digits(word).value_or("");
  if (digits.size() >= kShortestHash && digits.size() <= kHashDigits) return std::string(digits);
  std::string stage(word);
  std::ranges::replace(stage, '_', '-');
  const auto* known = std::ranges::find(kStageNames, stage, &StageName::name);
  return known != kStageNames.end() && known->vulkan_bit != 0 ? std::optional(stage) : std::nullopt;
}

// A debug name may hold any separator, so the text is split only if all of its words are hashes or stages.
std::vector<std::string> hashes_and_stages(std::string_view text) {
  std::vector<std::string> found;
  for (const std::string_view word : words_of(text.substr(0, text.find('#')), " \t,;:|\"'")) {
    const std::optional<std::string> meaning = as_hash_or_stage(word);
    if (!meaning) return {};
    found.push_back(*meaning);
  }
  return found;
}

}  // namespace

Selection::Selection(std::span<const std::string> items, std::string_view key, Instance& instance)
    : key_(key), instance_(instance) {
  for (const std::string& item : items) {
    if (item.starts_with('@')) {
      add_file(item.substr(1));
    } else {
      add(item);
    }
  }
}

void Selection::add_file(const std::string& path) {
  try {
    const std::string text = plain_text(read_bytes(path, kMaxListBytes));
    const std::size_t before = items_.size();
    for (const std::string_view line : split(text, '\n')) {
      const std::string_view item = unquoted(without_comment(line));
      if (item.empty()) continue;
      add(item);
      // What looks like a comment may be the end of a name, such as "Material #3".
      if (item != trimmed(line)) words_.emplace(lower_case(trimmed(line)), &items_.back());
    }
    if (items_.size() == before) complain(LogLevel::kWarning, fmt::format("'{}' names no shader", printable(path)));
  } catch (const std::runtime_error& error) {
    // A launcher may have changed the working folder.
    std::error_code ignored;
    const std::string tried = std::filesystem::absolute(path, ignored).string();
    complain(LogLevel::kError, fmt::format("cannot use '{}': {}", printable(tried), error.what()));
  }
}

void Selection::add(std::string_view text) {
  const std::string lower = lower_case(text);
  const std::vector<std::string> meanings = hashes_and_stages(lower);
  Item& item = items_.emplace_back(std::string(text), meanings.empty());
  for (const std::string& meaning : meanings) {
    if (meaning != lower) words_.emplace(meaning, &item);
  }
  if (lower.find('*') != std::string::npos) {
    wildcards_.emplace_back(lower, &item);
  } else {
    words_.emplace(lower, &item);
  }
  // Stars alone match a shader without a name, too.
  if (!item.is_only_name || lower.find_first_not_of('*') == std::string::npos) return;

  if (const auto digits = hash_digits(lower); digits && digits->find_first_of("0123456789") != std::string_view::npos) {
    complain(LogLevel::kWarning, fmt::format("'{}' is taken for a debug name, as a hash has {} to {} digits",
                                             printable(text), kShortestHash, kHashDigits));
    item.needs_no_mention = true;
  } else if (!instance_.has_debug_utils) {
    complain(LogLevel::kWarning,
             fmt::format("'{}' can match nothing: it is not a hash or a stage, and this program gives no debug names, "
                         "as it does not enable VK_EXT_debug_utils",
                         printable(text)));
    item.needs_no_mention = true;
  }
}

bool Selection::matches(const Stage& stage) {
  if (items_.empty()) return false;
  was_asked_ = true;
  bool matched = false;
  const auto note = [&](Item* item) { item->needs_no_mention = matched = true; };
  const auto look_up = [&](std::string_view word) {
    for (auto [at, end] = words_.equal_range(word); at != end; ++at) note(at->second);
  };
  const std::string hash = stage.hash();
  for (std::size_t digits = kShortestHash; digits <= hash.size(); ++digits)
    look_up(std::string_view(hash).substr(0, digits));
  look_up(vulkan_stage_name(stage.kind));
  const std::string name = lower_case(stage.name);
  look_up(name);
  for (const auto& [pattern, item] : wildcards_) {
    if (matches_wildcard(pattern, name)) note(item);
  }
  return matched;
}

void Selection::log_unmatched() const {
  if (!was_asked_) return;
  for (const Item& item : items_) {
    if (item.needs_no_mention) continue;
    // A list may well name shaders that this run did not come to.
    complain(item.is_only_name ? LogLevel::kWarning : LogLevel::kInfo,
             fmt::format("'{}' matched no shader{}", printable(item.text),
                         item.is_only_name ? ": it is not a hash or a stage, and none had that debug name" : ""));
  }
}

void Selection::complain(LogLevel level, std::string_view text) const {
  const std::string message = fmt::format("setting '{}': {}", key_, text);
  // A program may create many devices.
  if (instance_.log.first_time("bad-selection", digest(message))) instance_.log.write(level, "bad-setting", message);
}

}  // namespace whittle
