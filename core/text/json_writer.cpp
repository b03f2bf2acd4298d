#include "core/text/json_writer.h"

#include <fmt/format.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <nlohmann/json.hpp>

namespace whittle {
namespace {

// RapidJSON's own gives null when memory runs out, and RapidJSON then writes through it.
struct ThrowingAllocator {
  static void* Realloc(void* old, std::size_t old_size, std::size_t size) {
    void* memory = ::operator new(size);
    if (old) std::memcpy(memory, old, std::min(old_size, size));
    Free(old);
    return memory;
  }
  static void Free(void* memory) { ::operator delete(memory); }
};

using Text = rapidjson::UTF8<>;
using Buffer = rapidjson::GenericStringBuffer<Text, ThrowingAllocator>;

// Room for most records.
constexpr std::size_t kFirstBytes = 4096;

template <class Number>
Number finite(Number number) {
  constexpr Number kLargest = std::numeric_limits<Number>::max();
  return std::isnan(number) ? 0 : std::clamp(number, -kLargest, kLargest);
}

}  // namespace

struct JsonWriter::State {
  ThrowingAllocator allocator;
  Buffer buffer{&allocator, kFirstBytes};
  rapidjson::Writer<Buffer, Text, Text, ThrowingAllocator> writer{buffer, &allocator};
};

JsonWriter::JsonWriter() : state_(std::make_unique<State>()) {}

JsonWriter::~JsonWriter() = default;

void JsonWriter::begin_object() { state_->writer.StartObject(); }

void JsonWriter::end_object() { state_->writer.EndObject(); }

void JsonWriter::begin_array() { state_->writer.StartArray(); }

void JsonWriter::end_array() { state_->writer.EndArray(); }

void JsonWriter::end_line() {
  state_->buffer.Put('\n');
  state_->writer.Reset(state_->buffer);
}

void JsonWriter::value(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    state_->writer.String(text.empty() ? "" : text.data(), static_cast<rapidjson::SizeType>(text.size()));
    return;
  }
  // RapidJSON can refuse invalid UTF-8, but not mend it.
  const std::string quoted = nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  state_->writer.RawValue(quoted.data(), quoted.size(), rapidjson::kStringType);
}

void JsonWriter::value(bool truth) { state_->writer.Bool(truth); }

// RapidJSON would give it the digits of a double.
void JsonWriter::value(float number) { json(fmt::format("{}", finite(number))); }

void JsonWriter::value(double number) { state_->writer.Double(finite(number)); }

void JsonWriter::null() { state_->writer.Null(); }

// The writer puts the separator. It would copy the text a byte at a time.
void JsonWriter::json(std::string_view text) {
  state_->writer.RawValue("", 0, rapidjson::kObjectType);
  text.copy(state_->buffer.Push(text.size()), text.size());
}

void JsonWriter::write_signed(std::int64_t number) { state_->writer.Int64(number); }

void JsonWriter::write_unsigned(std::uint64_t number) { state_->writer.Uint64(number); }

std::string_view JsonWriter::text() const { return {state_->buffer.GetString(), state_->buffer.GetSize()}; }

}  // namespace whittle
