#include "core/formats/flight_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "core/system/folders.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

// Enough for nearly every call. The rest of a larger record is written, so that memory stays bounded.
constexpr std::size_t kMappedBytes = std::size_t{256} << 10U;
constexpr std::size_t kNumberBytes = sizeof(std::uint64_t);
constexpr int kAttempts = 4;

// Processes in containers can share an id, so the time of the first call is part of it.
std::string own_prefix() {
  static const auto first_call = std::chrono::system_clock::now().time_since_epoch().count();
  return fmt::format("{}-{:x}-", os::process_id(), first_call);
}

}  // namespace

bool is_own_flight_file(const fs::path& path) { return path.filename().string().starts_with(own_prefix()); }

fs::path flight_folder() { return state_folder().empty() ? fs::path() : state_folder() / "in-flight-v1"; }

// Another process may remove the empty folder, or take the new file for a dead one's before it is locked.
FlightFile::FlightFile(const fs::path& folder) {
  for (int attempt = 0; attempt < kAttempts && !folder.empty(); ++attempt) {
    static std::atomic<unsigned> serial;
    std::vector<fs::path> paths = {folder / (own_prefix() + std::to_string(serial++)), folder, folder.parent_path()};
    std::error_code error;
    fs::create_directories(folder, error);
    os::File file(paths.front(), os::File::Mode::kUpdate);
    if (!file || !file.try_lock() || !fs::exists(paths.front(), error)) {
      fs::remove(paths.front(), error);
      continue;
    }
    paths_ = std::move(paths);
    file_ = std::move(file);
    mapping_ = os::Mapping(file_, kMappedBytes);
    return;
  }
}

bool FlightFile::put(std::uint64_t offset, std::span<const std::byte> bytes) {
  const std::span<std::byte> mapped = mapping_.bytes().subspan(std::min(offset, mapping_.bytes().size()));
  const std::size_t count = std::min(mapped.size(), bytes.size());
  // Not std::ranges::copy, which g++ 12 makes a loop over bytes here.
  std::copy_n(bytes.data(), count, mapped.data());
  return count == bytes.size() || file_.write_at(offset + count, bytes.subspan(count));
}

bool FlightFile::put_number(std::uint64_t offset, std::uint64_t number) {
  return put(offset, std::as_bytes(std::span(&number, 1)));
}

void FlightFile::write(std::span<const Code> code, std::string_view description) {
  const auto for_each_part = [&](const auto& visit) {
    for (const Code& part : code) visit(std::as_bytes(part.words));
    visit(std::as_bytes(std::span(description)));
  };
  // One ubershader tends to serve many calls in a row.
  const std::uint64_t first_hash = code.empty() ? 0 : code.front().hash;
  bool in_place = first_hash != 0 && first_hash == first_hash_;
  bool written = static_cast<bool>(file_);
  std::uint64_t end = kNumberBytes;
  for_each_part([&](std::span<const std::byte> part) {
    if (!std::exchange(in_place, false))
      written = written && put_number(end, part.size()) && put(end + kNumberBytes, part);
    end += kNumberBytes + part.size();
  });
  // A process can die between any two stores, but those that it made all reach the file.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  written = written && put_number(0, end - kNumberBytes);
  first_hash_ = written ? first_hash : 0;
  if (written) return;

  memory_.reserve(end);
  for_each_part([&](std::span<const std::byte> part) {
    const std::uint64_t size = part.size();
    memory_.append(reinterpret_cast<const char*>(&size), sizeof size);
    memory_.append(reinterpret_cast<const char*>(part.data()), size);
  });
}

void FlightFile::clear() {
  if (!memory_.empty()) return std::string().swap(memory_);
  // A record that stayed would accuse a call that returned.
  if (!file_ || put_number(0, 0)) return;
  remove();
}

std::string FlightFile::read() const { return memory_.empty() ? read_record(file_) : memory_; }

void FlightFile::remove() const noexcept {
  std::error_code not_empty;
  for (const fs::path& path : paths_) {
    // A user's link to a folder elsewhere would go even if that is not empty.
    if (fs::is_symlink(path, not_empty) || !fs::remove(path, not_empty)) return;
  }
}

std::string read_record(const os::File& file) {
  std::uint64_t size = 0;
  if (!file.read_at(0, std::as_writable_bytes(std::span(&size, 1))) || size > file.size()) return {};
  std::string record(size, '\0');
  return file.read_at(kNumberBytes, std::as_writable_bytes(std::span(record))) ? record : std::string();
}

std::vector<std::string_view> parts_of(std::string_view record) {
  std::vector<std::string_view> parts;
  do {
    std::uint64_t size = 0;
    std::memcpy(&size, record.data(), std::min(record.size(), kNumberBytes));
    if (record.size() < kNumberBytes || size > record.size() - kNumberBytes)
      throw std::runtime_error("it is cut short");
    parts.push_back(record.substr(kNumberBytes, size));
    record.remove_prefix(kNumberBytes + size);
  } while (!record.empty());
  return parts;
}

}  // namespace whittle
