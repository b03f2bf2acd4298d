// Values by key, kept across runs in one file of bounded size that any number of threads and processes share.
//
// The file is a head position, a hash table of slots, and a ring of entries that overwrites its oldest. Nothing in it
// is trusted: an entry counts only if its checksum, which covers the key, is right. So a crash, a race, a full disk or
// corruption can lose entries but not change one. A lookup is two reads, with no lock; the file is not mapped, since a
// mapping that another process truncates raises SIGBUS.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "core/system/os.h"
#include "core/text/hash.h"

namespace whittle {

class DiskCache {
 public:
  // Call it once, before the others. Without a folder or a size, nothing is kept.
  void open(const std::filesystem::path& folder, std::uint64_t max_bytes);

  [[nodiscard]] bool is_writable() const { return file_.is_writable(); }

  // Keys are private to this build of the code.
  std::optional<std::vector<std::byte>> find(const Digest& key);
  void store(const Digest& key, std::span<const std::byte> value);

 private:
  [[nodiscard]] Digest own_key(const Digest& key) const;
  [[nodiscard]] std::uint64_t bucket_offset(const Digest& key) const;
  [[nodiscard]] std::uint64_t entry_offset(std::uint64_t position) const;
  std::optional<std::uint64_t> reserve(std::uint64_t bytes);

  std::uint64_t bucket_count_ = 0;
  std::uint64_t ring_bytes_ = 0;
  os::File file_;
  Digest build_;
};

}  // namespace whittle
