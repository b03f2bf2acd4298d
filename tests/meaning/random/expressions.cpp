#include "expressions.h"

#include <fmt/core.h>

#include <algorithm>

namespace whittle::test {
namespace {

template <typename Item, typename Predicate>
const Item* pick_if(Random& random, const std::vector<Item>& items, Predicate fits) {
  std::vector<const Item*> fitting;
  for (const Item& item : items) {
    if (fits(item)) fitting.push_back(&item);
  }
  if (fitting.empty()) return nullptr;
  // Later items are the more local ones.
  const std::uint32_t first = random.below(fitting.size());
  return fitting[std::max(first, random.below(fitting.size()))];
}

}  // namespace

Expressions::Expressions(Random& random, Scope& scope)
    : random_(random),
      scope_(scope),
      constant_percent_(10 + random.below(45)),
      dynamic_index_percent_(random.below(3) * 25) {}

std::string Expressions::expand(std::string_view pattern, int depth) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '$') {
      text += value(pattern[++at], depth);
    } else if (pattern[at] == '@') {
      text += place(pattern[++at], true, depth).value();
    } else {
      text += pattern[at];
    }
  }
  return text;
}

std::string Expressions::value(char type, int depth) {
  if (depth >= 0 && random_.percent(20)) {
    if (auto text = call(type, depth - 1)) return *text;
  }
  const auto& patterns = type_of(type).patterns;
  if (depth <= 0 || patterns.empty() || random_.percent(25)) return leaf(type, depth);
  ++scope_.cost.size;
  return expand(random_.pick(patterns), depth - 1);
}

std::string Expressions::leaf(char type, int depth) {
  const std::string_view constructor = type_of(type).constructor;
  if (!random_.percent(constant_percent_)) {
    if (auto text = place(type, false, depth)) return *text;
    if (type == 'b' && depth >= -1) return expand("($u < $u)", depth - 1);
  }
  const Variable* constant = pick_if(random_, scope_.constants, [&](const Variable& v) { return v.type == type; });
  if (constant != nullptr && random_.percent(50)) return constant->name;
  return constructor.empty() ? literal(type) : expand(constructor, depth - 1);
}

std::string Expressions::literal(char type) {
  switch (type) {
    case 'u':
      return fmt::format("{}u", random_.word());
    case 'i':
      return fmt::format("({})", static_cast<std::int32_t>(random_.percent(30) ? -random_.word() : random_.word()));
    case 'b':
      return random_.percent(50) ? "true" : "false";
    default:
      return fmt::format("({:.2f})", (static_cast<float>(random_.below(41)) - 20) / 4);
  }
}

std::string Expressions::select(const Member& member, int depth) {
  if (!member.selector.starts_with('[')) return std::string(member.selector);
  const std::string_view length = member.selector.substr(1);
  const bool dynamic = depth >= 0 && random_.percent(dynamic_index_percent_);
  scope_.cost.size += dynamic ? 3 : 0;
  return fmt::format("[{} % {}]", dynamic ? value('u', depth - 1) : literal('u'), length);
}

std::optional<std::string> Expressions::place(char type, bool writable, int depth) {
  const Variable* variable = pick_if(random_, scope_.variables, [&](const Variable& candidate) {
    return (candidate.writable || !writable) && contains(candidate.type, type);
  });
  if (variable == nullptr) return std::nullopt;
  std::string text = variable->name;
  bool swizzled = false;
  for (char at = variable->type; at != type || random_.percent(20);) {
    // glslang mistranslates an index or a swizzle that follows a swizzle.
    const Member* member = pick_if(random_, type_of(at).members, [&](const Member& candidate) {
      const bool swizzle = candidate.selector.size() > 2 && candidate.selector.starts_with('.');
      return !swizzled && (swizzle ? candidate.type == type : contains(candidate.type, type));
    });
    if (member == nullptr) break;
    swizzled = member->selector.size() > 2 && member->selector.starts_with('.');
    text += select(*member, depth);
    at = member->type;
  }
  return text;
}

std::optional<std::string> Expressions::call(std::optional<char> result, int depth) {
  const Function* function = pick_if(random_, scope_.functions, [&](const Function& candidate) {
    return candidate.result == result.value_or(candidate.result) && scope_.affords_trips(candidate.cost.trips) &&
           scope_.cost.size + candidate.cost.size <= scope_.size_limit * 3 / 2;
  });
  if (function == nullptr) return std::nullopt;
  const Cost before = scope_.cost;
  scope_.cost.size += function->cost.size;
  scope_.cost.trips += function->cost.trips * scope_.repeats;
  std::string arguments;
  for (const Parameter& parameter : function->parameters) {
    const auto argument =
        parameter.qualifier == "in" ? value(parameter.type, depth) : place(parameter.type, true, depth);
    if (!argument) {
      scope_.cost = before;
      return std::nullopt;
    }
    arguments += (arguments.empty() ? "" : ", ") + *argument;
  }
  return fmt::format("{}({})", function->name, arguments);
}

}  // namespace whittle::test
