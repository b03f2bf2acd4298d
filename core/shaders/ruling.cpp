#include "core/shaders/ruling.h"

#include <algorithm>
#include <array>
#include <bit>

namespace whittle {
namespace {

// The three texts of variable length follow it. The cache's keys hold the build, so no other layout is ever read.
struct Header {
  std::uint32_t outcome;
  std::uint32_t why;
  std::uint32_t needs_constants;
  std::uint32_t drops_outputs;
  std::uint32_t has_read_inputs;
  std::uint32_t partly_written_locations;
  std::uint32_t word_count;
  std::uint32_t reason_size;
  std::uint32_t silence_size;
  std::array<std::byte, sizeof(Varyings)> read_inputs;
};

}  // namespace

std::vector<std::byte> encode(const Ruling& ruling) {
  const std::span words(ruling.words.data(), ruling.outcome == Outcome::kOptimized ? ruling.words.size() : 0);
  const Header header{
      .outcome = static_cast<std::uint32_t>(ruling.outcome),
      .why = static_cast<std::uint32_t>(ruling.reason.why),
      .needs_constants = ruling.needs_constants,
      .drops_outputs = ruling.drops_outputs,
      .has_read_inputs = ruling.read_inputs.has_value(),
      .partly_written_locations = ruling.partly_written_locations,
      .word_count = static_cast<std::uint32_t>(words.size()),
      .reason_size = static_cast<std::uint32_t>(ruling.reason.text.size()),
      .silence_size = static_cast<std::uint32_t>(ruling.silence.size()),
      .read_inputs = std::bit_cast<decltype(Header::read_inputs)>(ruling.read_inputs.value_or(Varyings()))};
  std::vector<std::byte> bytes(sizeof header + words.size_bytes() + ruling.reason.text.size() + ruling.silence.size());
  std::byte* end = bytes.data();
  const auto put = [&](auto part) { end = std::copy_n(std::as_bytes(part).data(), part.size_bytes(), end); };
  put(std::span(&header, 1));
  put(words);
  put(std::span(ruling.reason.text));
  put(std::span(ruling.silence));
  return bytes;
}

std::optional<Ruling> decode_ruling(std::span<const std::byte> bytes) {
  const auto take = [&](auto part) {
    std::copy_n(bytes.data(), part.size_bytes(), std::as_writable_bytes(part).data());
    bytes = bytes.subspan(part.size_bytes());
  };
  Header header{};
  if (bytes.size() < sizeof header) return std::nullopt;
  take(std::span(&header, 1));
  const std::uint64_t size = std::uint64_t{header.word_count} * 4 + header.reason_size + header.silence_size;
  if (bytes.size() != size || header.outcome >= kOutcomeNames.size()) return std::nullopt;
  Ruling ruling{.outcome = static_cast<Outcome>(header.outcome),
                .reason = {static_cast<Why>(header.why), std::string(header.reason_size, '\0')},
                .words = std::vector<std::uint32_t>(header.word_count),
                .needs_constants = header.needs_constants != 0,
                .drops_outputs = header.drops_outputs != 0,
                .silence = std::string(header.silence_size, '\0'),
                .partly_written_locations = header.partly_written_locations};
  if (header.has_read_inputs != 0) ruling.read_inputs = std::bit_cast<Varyings>(header.read_inputs);
  take(std::span(ruling.words));
  take(std::span(ruling.reason.text));
  take(std::span(ruling.silence));
  return ruling;
}

}  // namespace whittle
