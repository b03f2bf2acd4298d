#include "cli/support/specs.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "cli/support/files.h"
#include "cli/support/messages.h"

namespace whittle::cli {
namespace {

constexpr std::size_t kMaxSpecFileBytes = std::size_t{64} << 20U;
constexpr std::uint64_t kHalfSign = 0x8000;
constexpr std::uint64_t kHalfInfinity = 0x7c00;

template <class T, class... Base>
std::optional<T> parse_number(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::uint64_t mask_of(const SpecConstant& constant) {
  return constant.size >= 8 ? UINT64_MAX : (std::uint64_t{1} << (8 * constant.size)) - 1;
}

std::optional<std::uint64_t> parse_boolean(std::string_view text) {
  if (text == "1" || text == "true" || text == "on" || text == "yes") return 1;
  if (text == "0" || text == "false" || text == "off" || text == "no") return 0;
  return std::nullopt;
}

// A signed constant also takes its bits as an unsigned number, which is how captures of Vulkan calls record it.
std::optional<std::uint64_t> parse_integer(std::string_view text, const SpecConstant& constant) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.ends_with('u')) text.remove_suffix(1);
  const std::optional<std::uint64_t> magnitude =
      text.starts_with("0x") ? parse_number<std::uint64_t>(text.substr(2), 16) : parse_number<std::uint64_t>(text);
  const std::uint64_t mask = mask_of(constant);
  const std::uint64_t most_negative = constant.kind == ScalarKind::kSigned ? mask / 2 + 1 : 0;
  if (!magnitude || *magnitude > (negative ? most_negative : mask)) return std::nullopt;
  return negative ? (0 - *magnitude) & mask : *magnitude;
}

// Rounds to nearest, ties to even. Nothing if a finite number is too large.
std::optional<std::uint64_t> to_half(double value) {
  const std::uint64_t sign = std::signbit(value) ? kHalfSign : 0;
  if (!std::isfinite(value)) return sign | kHalfInfinity | (std::isnan(value) ? 0x200U : 0U);
  const int exponent = std::max(std::ilogb(value), -14);
  // The significand's leading one, and any carry from rounding, add into the exponent's field.
  const auto bits = (static_cast<std::uint64_t>(exponent + 14) << 10U) +
                    static_cast<std::uint64_t>(std::nearbyint(std::ldexp(std::fabs(value), 10 - exponent)));
  return bits < kHalfInfinity ? std::optional(sign | bits) : std::nullopt;
}

double from_half(std::uint64_t bits) {
  const int exponent = static_cast<int>((bits >> 10U) & 0x1fU);
  const auto significand = static_cast<double>((bits & 0x3ffU) | (exponent != 0 ? 0x400U : 0U));
  const double magnitude = exponent == 0x1f ? NAN : std::ldexp(significand, std::max(exponent, 1) - 25);
  return (bits & kHalfSign) != 0 ? -magnitude : magnitude;
}

std::optional<std::uint64_t> parse_float(std::string_view text, const SpecConstant& constant) {
  if (text.starts_with("0x")) return parse_integer(text, constant);
  if (text.ends_with('f') && !text.ends_with("inf")) text.remove_suffix(1);
  if (constant.size == 4) {
    const std::optional<float> value = parse_number<float>(text);
    return value ? std::optional(std::bit_cast<std::uint32_t>(*value)) : std::nullopt;
  }
  const std::optional<double> value = parse_number<double>(text);
  if (value && constant.size == 8) return std::bit_cast<std::uint64_t>(*value);
  return value && constant.size == 2 ? to_half(*value) : std::nullopt;
}

std::string what_it_takes(const SpecConstant& constant) {
  const std::uint64_t mask = mask_of(constant);
  switch (constant.kind) {
    case ScalarKind::kBool:
      return "true or false";
    case ScalarKind::kSigned:
      return fmt::format("a whole number from -{} to {}", mask / 2 + 1, mask / 2);
    case ScalarKind::kUnsigned:
      return fmt::format("a whole number from 0 to {}", mask);
    case ScalarKind::kFloat:
      break;
  }
  return "a number in its range, such as 1.5, or its bits as 0x...";
}

std::uint64_t parse_value(const Assignment& assignment, const SpecConstant& constant) {
  const std::string text = lower_case(std::string_view(assignment.value).substr(assignment.value.starts_with('+')));
  const std::optional<std::uint64_t> bits = constant.kind == ScalarKind::kBool    ? parse_boolean(text)
                                            : constant.kind == ScalarKind::kFloat ? parse_float(text, constant)
                                                                                  : parse_integer(text, constant);
  if (!bits) {
    fail("{}: constant {} has type {} and takes {}, not '{}'", assignment.origin, assignment.key, type_name(constant),
         what_it_takes(constant), assignment.value);
  }
  return *bits;
}

class ConstantIndex {
 public:
  explicit ConstantIndex(std::span<const SpecConstant> constants) {
    for (const SpecConstant& constant : constants) {
      by_id_.emplace(constant.id, &constant);
      by_name_[lower_case(constant.name)].push_back(&constant);
    }
  }

  // Null for an id that the module lacks.
  [[nodiscard]] const SpecConstant* find(const Assignment& assignment) const {
    if (const std::optional<std::uint32_t> id = parse_number<std::uint32_t>(assignment.key)) {
      const auto found = by_id_.find(*id);
      return found == by_id_.end() ? nullptr : found->second;
    }
    const auto found = by_name_.find(lower_case(assignment.key));
    if (found == by_name_.end()) {
      fail("{}: the module has no constant named '{}'; `whittle info` lists its constants", assignment.origin,
           assignment.key);
    }
    // Letter case matters only where it tells two constants apart.
    std::vector<const SpecConstant*> named = found->second;
    const auto differs = [&](const SpecConstant* constant) { return constant->name != assignment.key; };
    if (!std::ranges::all_of(named, differs)) std::erase_if(named, differs);
    for (const SpecConstant* other : named) {
      if (other->id == named.front()->id) continue;
      fail("{}: constants {} and {} are both named '{}'; give the id", assignment.origin, named.front()->id, other->id,
           assignment.key);
    }
    return named.front();
  }

 private:
  std::map<std::uint32_t, const SpecConstant*> by_id_;
  std::map<std::string, std::vector<const SpecConstant*>> by_name_;
};

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

// Quotation marks around the word are dropped.
std::string take_until(std::string_view& text, std::string_view characters) {
  std::string_view taken = text.substr(0, text.find_first_of(characters));
  text.remove_prefix(taken.size());
  if (taken.size() > 1 && taken.front() == taken.back() && (taken.front() == '"' || taken.front() == '\'')) {
    taken = taken.substr(1, taken.size() - 2);
  }
  return std::string(taken);
}

}  // namespace

Assignments parse_assignments(std::string_view text, const std::string& origin) {
  constexpr std::string_view kSeparators = " \t,;";
  text = text.substr(0, std::min(text.find('#'), text.find("//")));
  Assignments assignments;
  for (skip(text, kSeparators); !text.empty(); skip(text, kSeparators)) {
    Assignment assignment{.key = take_until(text, " \t,;="), .value = {}, .origin = origin};
    skip(text, " \t");
    if (assignment.key.empty() || !text.starts_with('=')) {
      fail("{}: expected ID=VALUE or NAME=VALUE at '{}'", origin, assignment.key.empty() ? text : assignment.key);
    }
    text.remove_prefix(1);
    skip(text, " \t");
    assignment.value = take_until(text, kSeparators);
    if (assignment.value.empty()) fail("{}: constant {} has no value", origin, assignment.key);
    assignments.push_back(std::move(assignment));
  }
  return assignments;
}

std::vector<Assignments> read_spec_file(const std::filesystem::path& path) {
  const std::string text = read_file(path, kMaxSpecFileBytes);
  if (text.find('\0') != std::string::npos) fail("{} is binary or UTF-16; save it as UTF-8 text", path.string());
  std::vector<Assignments> lines;
  std::size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    Assignments assignments = parse_assignments(line, fmt::format("{}:{}", path.string(), ++number));
    if (!assignments.empty()) lines.push_back(std::move(assignments));
  }
  return lines;
}

std::vector<Assignments> read_pipelines(const std::filesystem::path& path) {
  std::vector<Assignments> lines = read_spec_file(path);
  Assignments merged;
  std::set<std::string_view> earlier_keys;
  for (const Assignments& line : lines) {
    if (std::ranges::any_of(line, [&](const Assignment& each) { return earlier_keys.contains(each.key); }))
      return lines;
    for (const Assignment& assignment : line) earlier_keys.insert(assignment.key);
    merged.insert(merged.end(), line.begin(), line.end());
  }
  return {merged};
}

Resolved resolve(std::span<const Assignment> assignments, const Module& module) {
  const ConstantIndex index(module.constants());
  Resolved resolved;
  std::map<std::uint32_t, std::uint64_t> seen;
  for (const Assignment& assignment : assignments) {
    const SpecConstant* constant = index.find(assignment);
    if (constant == nullptr) {
      resolved.unused.push_back(assignment);
      continue;
    }
    const std::uint64_t bits = parse_value(assignment, *constant);
    const auto [earlier, is_new] = seen.emplace(constant->id, bits);
    if (earlier->second != bits) fail("{}: constant {} is given two values", assignment.origin, assignment.key);
    if (is_new) resolved.values.push_back({constant->id, bits});
  }
  return resolved;
}

std::vector<std::vector<SpecValue>> pipelines_beside(const std::filesystem::path& module_path, const Module& module) {
  const std::filesystem::path path = std::filesystem::path(module_path).replace_extension(".specs");
  if (!std::filesystem::exists(path)) return {{}};
  std::vector<std::vector<SpecValue>> pipelines;
  for (const Assignments& assignments : read_pipelines(path)) pipelines.push_back(resolve(assignments, module).values);
  return pipelines;
}

std::string type_name(const SpecConstant& constant) {
  constexpr std::array kKindNames = {"bool", "int", "uint", "float"};
  const std::string kind = kKindNames.at(static_cast<std::size_t>(constant.kind));
  return constant.kind == ScalarKind::kBool ? kind : kind + std::to_string(8 * constant.size);
}

std::string format_value(const SpecConstant& constant, std::uint64_t bits) {
  if (constant.kind == ScalarKind::kBool) return bits != 0 ? "true" : "false";
  const std::uint64_t mask = mask_of(constant);
  bits &= mask;
  if (constant.kind == ScalarKind::kSigned && bits > mask / 2) return fmt::format("-{}", (0 - bits) & mask);
  if (constant.kind != ScalarKind::kFloat) return std::to_string(bits);

  const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const auto wide = std::bit_cast<double>(bits);
  if (constant.size == 2 && std::isfinite(from_half(bits))) return fmt::format("{:.5g}", from_half(bits));
  if (constant.size == 4 && std::isfinite(single)) return fmt::format("{}", single);
  if (constant.size == 8 && std::isfinite(wide)) return fmt::format("{}", wide);
  return fmt::format("{:#x}", bits);
}

}  // namespace whittle::cli
