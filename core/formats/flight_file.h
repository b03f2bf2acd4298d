// The record of one driver call while it is in flight, in a file that outlives the process.
//
// The file is the size of the record (0 between calls), then its parts, each after its own size: code, and last the
// description. The size is stored last. The owner holds a lock, so another process's file that can be locked was left
// by a dead one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/system/os.h"

namespace whittle {

struct Code {
  std::span<const std::uint32_t> words;
  std::uint64_t hash = 0;  // 0 if it is not known
};

// Empty if there is no state folder.
std::filesystem::path flight_folder();

// Whether this process made it. It must not open such a file again, as closing that would end its lock.
bool is_own_flight_file(const std::filesystem::path& path);

// One thread at a time. Where the disk takes no file, or no more of it, the record is kept in memory instead.
class FlightFile {
 public:
  // With an empty folder, there is no file.
  explicit FlightFile(const std::filesystem::path& folder);
  FlightFile(const FlightFile&) = delete;
  FlightFile& operator=(const FlightFile&) = delete;

  void write(std::span<const Code> code, std::string_view description);
  void clear();
  [[nodiscard]] std::string read() const;

  // Takes the file, and folders that are then empty, off the disk. Any thread may call it, at any time.
  void remove() const noexcept;

 private:
  bool put(std::uint64_t offset, std::span<const std::byte> bytes);
  bool put_number(std::uint64_t offset, std::uint64_t number);

  std::vector<std::filesystem::path> paths_;  // the file's, then the folders above it
  os::File file_;
  os::Mapping mapping_;
  std::uint64_t first_hash_ = 0;  // of the code at the start of the file
  std::string memory_;
};

// Empty if no call was in flight.
std::string read_record(const os::File& file);

// Throws std::runtime_error if the record is damaged.
std::vector<std::string_view> parts_of(std::string_view record);

}  // namespace whittle
