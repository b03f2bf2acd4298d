#include "cli/replaying/builder.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/support/messages.h"

namespace whittle::cli {
namespace {

using Kind = Field::Kind;
using Form = Field::Form;
using nlohmann::json;

// More than any device has.
constexpr std::size_t kMaxAttachments = 256;
// The layer leaves these out where they are to be ignored, but some drivers and layers read them all the same.
constexpr auto kIgnoredArrays =
    std::to_array<std::string_view>({"pAttachments", "pColorAttachmentFormats", "pColorWriteEnables"});

template <class Value>
void store(std::byte* at, Value value, std::size_t size = sizeof(std::uint64_t)) {
  std::memcpy(at, &value, size);
}

void read_hexadecimal(std::string_view text, std::byte* bytes) {
  for (std::size_t at = 0; at + 1 < text.size(); at += 2) {
    const char* end = text.data() + at + 2;
    if (std::from_chars(end - 2, end, reinterpret_cast<unsigned char*>(bytes)[at / 2], 16).ptr != end) {
      fail("'{}' is not hexadecimal", text);
    }
  }
}

// Or the driver would read past an array's end.
void require_counted_elements(const Structure& structure, const json& described, const std::byte* start) {
  for (const Field& field : structure.fields) {
    if (field.form != Form::kCounted || field.kind == Kind::kBytes) continue;
    const auto array = described.find(field.name);
    if (array == described.end() && std::ranges::count(kIgnoredArrays, field.name) == 0) continue;
    std::uint64_t count = 0;
    std::memcpy(&count, start + field.count, field.count_size);
    if (count > (array == described.end() ? kMaxAttachments : array->size())) {
      fail("{} of a {} is shorter than its count", field.name, structure.name);
    }
  }
}

}  // namespace

std::byte* Builder::allocate(std::size_t bytes) { return blocks_.emplace_front(bytes).data(); }

void* Builder::build(VkStructureType tag, const json& array) {
  const Structure& structure = *find_structure(tag);
  std::byte* start = allocate(array.size() * structure.size);
  for (std::size_t i = 0; i < array.size(); ++i) fill(structure, array.at(i), start + i * structure.size);
  return start;
}

void Builder::fill(const Structure& structure, const json& json, std::byte* start) {
  if (!json.is_object()) fail("a {} was not recorded", structure.name);
  if (check) check(structure, json);
  // Arrays come last, so that each one's length wins over the count beside it.
  for (const bool arrays : {false, true}) {
    for (const Field& field : structure.fields) {
      const auto value = json.find(field.name);
      if (value != json.end() && arrays == (field.form == Form::kCounted)) fill_field(field, *value, start);
      if (value == json.end() && arrays && std::ranges::count(kIgnoredArrays, field.name) > 0) {
        store(start + field.offset, allocate(kMaxAttachments * field.size), sizeof start);
      }
    }
  }
  require_counted_elements(structure, json, start);
  if (structure.tag == kUntagged) return;
  auto* base = reinterpret_cast<VkBaseInStructure*>(start);
  base->sType = structure.tag;
  if (json.contains("pNext")) base->pNext = static_cast<const VkBaseInStructure*>(build_chain(json["pNext"]));
  if (structure.has_code() && add_code) add_code(start, json);
}

const void* Builder::build_chain(const json& links) {
  const VkBaseInStructure* first = nullptr;
  for (auto link = links.rbegin(); link != links.rend(); ++link) {
    const Structure* structure = find_structure(link->value("sType", ""));
    // find_gaps() tells of those that matter.
    if (!structure) continue;
    std::byte* start = allocate(structure->size);
    fill(*structure, *link, start);
    reinterpret_cast<VkBaseInStructure*>(start)->pNext = first;
    first = reinterpret_cast<const VkBaseInStructure*>(start);
  }
  return first;
}

void Builder::fill_field(const Field& field, const json& json, std::byte* owner) {
  std::byte* first = owner + field.offset;
  if (field.form == Form::kValue) return fill_element(field, json, first);
  std::size_t count = field.form == Form::kPointer ? 1 : json.size();
  if (field.kind == Kind::kBytes) count = json.get<std::string>().size() / 2;
  if (field.form == Form::kArray) {
    count = std::min<std::size_t>(count, field.count);
  } else {
    store(first, allocate(count * field.size), sizeof first);
    first = blocks_.front().data();
    if (field.form == Form::kCounted) store(owner + field.count, std::uint64_t{count}, field.count_size);
  }
  if (field.kind == Kind::kBytes) return read_hexadecimal(json.get<std::string>().substr(0, 2 * count), first);
  if (field.form == Form::kPointer) return fill_element(field, json, first);
  for (std::size_t i = 0; i < count; ++i) fill_element(field, json.at(i), first + i * field.size);
}

void Builder::fill_element(const Field& field, const json& json, std::byte* element) {
  if (field.structure) return fill(*field.structure, json, element);
  if (json.is_null()) return;
  if (field.kind == Kind::kFloat) return store(element, json.get<float>(), sizeof(float));
  if (field.kind == Kind::kHandle) return store(element, make_object(field.object, json));
  if (field.kind != Kind::kString) return store(element, json.get<std::uint64_t>(), field.size);
  const auto text = json.get<std::string>();
  store(element, std::memcpy(allocate(text.size() + 1), text.data(), text.size()), sizeof element);
}

}  // namespace whittle::cli
