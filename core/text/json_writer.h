// JSON for the layer, written by RapidJSON as it goes. A tree would be slower, and nlohmann's allocates in its
// destructor, which ends the process if memory runs out.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string_view>

namespace whittle {

class JsonWriter {
 public:
  JsonWriter();
  JsonWriter(const JsonWriter&) = delete;
  JsonWriter& operator=(const JsonWriter&) = delete;
  ~JsonWriter();

  void begin_object();
  void end_object();
  void begin_array();
  void end_array();
  // After a whole value, so that the next one makes JSON Lines.
  void end_line();

  // Invalid UTF-8 becomes U+FFFD.
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(bool truth);
  void value(std::signed_integral auto number) { write_signed(number); }
  void value(std::unsigned_integral auto number) { write_unsigned(number); }
  // JSON has only finite numbers, so an infinity becomes the largest, and a NaN zero.
  void value(float number);
  void value(double number);
  void null();
  // A whole value that another writer wrote.
  void json(std::string_view text);

  JsonWriter& key(std::string_view name) {
    value(name);
    return *this;
  }
  void member(std::string_view name, const auto& content) { key(name).value(content); }

  // Valid until the next write.
  [[nodiscard]] std::string_view text() const;

 private:
  void write_signed(std::int64_t number);
  void write_unsigned(std::uint64_t number);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace whittle
