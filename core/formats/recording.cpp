#include "core/formats/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "core/text/hash.h"

namespace whittle {
namespace {

struct Header {
  std::array<char, kRecordMarker.size()> marker{};
  std::uint16_t version = 0;
  RecordKind kind{};
  std::uint32_t size = 0;
  std::uint64_t hash = 0;
};
static_assert(sizeof(Header) == 24);

// A record that was cut short has those after it hashed in vain. Without a limit, false ones would take quadratic time.
constexpr std::size_t kMostPasses = 16;

[[noreturn]] void fail_at(std::size_t offset) {
  throw std::runtime_error(fmt::format("it is damaged at byte {}", offset));
}

}  // namespace

void append_record(std::string& bytes, RecordKind kind, std::string_view content) {
  Header header{.version = kRecordingVersion,
                .kind = kind,
                .size = static_cast<std::uint32_t>(content.size()),
                .hash = digest(content).high};
  std::ranges::copy(kRecordMarker, header.marker.begin());
  bytes.append(reinterpret_cast<const char*>(&header), sizeof header).append(content);
}

StoredRecords split_records(std::string_view bytes) {
  if (!bytes.starts_with(kRecordMarker)) throw std::runtime_error("it is not a recording");
  StoredRecords records;
  std::uint64_t hashed = 0;
  for (std::string_view rest = bytes; !rest.empty();) {
    const std::size_t offset = bytes.size() - rest.size();
    // Where the next record starts, should this one not be whole.
    const std::string_view piece = rest.substr(0, rest.find(kRecordMarker, 1));
    if (!kRecordMarker.starts_with(piece.substr(0, kRecordMarker.size()))) fail_at(offset);
    if (piece.size() >= sizeof(Header)) {
      Header header;
      std::memcpy(&header, piece.data(), sizeof header);
      if (header.version > kRecordingVersion) {
        throw std::runtime_error(fmt::format("it has format version {}, and this Whittle reads up to {}",
                                             header.version, kRecordingVersion));
      }
      const std::string_view content = rest.substr(sizeof header, header.size);
      hashed += content.size();
      const Digest hash = digest(content);
      if (hash.high == header.hash && content.size() == header.size) {
        records.whole.push_back({.kind = header.kind, .id = hash_text(hash), .content = content});
        rest.remove_prefix(sizeof header + content.size());
        continue;
      }
      if (piece.size() - sizeof header >= header.size || hashed > kMostPasses * bytes.size()) fail_at(offset);
    }
    ++records.cut_short;
    rest.remove_prefix(piece.size());
  }
  return records;
}

}  // namespace whittle
