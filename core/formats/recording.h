// The records that a recording is made of; docs/formats.md gives the stored form. Each stands by itself, so that any
// number of processes may append to one file, and any of them may be killed while it does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace whittle {

inline constexpr int kRecordingVersion = 1;
inline constexpr std::string_view kRecordMarker = "\x89Whittle";

// A reader passes over kinds that it does not know.
enum class RecordKind : std::uint16_t { kDevice = 1, kShader, kObject, kCall };

struct StoredRecord {
  RecordKind kind{};
  std::string id;  // the hash of the content, by which other records name it
  std::string_view content;
};

struct StoredRecords {
  std::vector<StoredRecord> whole;
  std::size_t cut_short = 0;
};

void append_record(std::string& bytes, RecordKind kind, std::string_view content);

// Throws std::runtime_error if the bytes are no recording, a damaged one, or a newer one.
StoredRecords split_records(std::string_view bytes);

}  // namespace whittle
