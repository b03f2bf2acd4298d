#include "layer/stages/disk_cache.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <thread>

namespace whittle {
namespace {

struct Slot {
  std::uint64_t position;  // counts every byte ever stored, so a smaller one is older
  std::uint32_t tag;
  std::uint32_t size;  // of the value and the checksum after it
};
using Bucket = std::array<Slot, 8>;

constexpr std::uint64_t kHeadBytes = sizeof(Bucket);
// The table's share of the file: a slot for every 2 KiB.
constexpr std::uint64_t kFileBytesPerBucket = 128 * sizeof(Bucket);

template <class T>
std::span<std::byte> bytes_of(T& object) {
  return std::as_writable_bytes(std::span(&object, 1));
}

std::uint32_t tag_of(const Digest& key) { return static_cast<std::uint32_t>(key.low); }

Digest checksum(const Digest& key, std::span<const std::byte> value) {
  std::array parts = {key, digest(value)};
  return digest(bytes_of(parts));
}

// Keeps processes from overwriting each other's newest entries. That would cost only a miss, so it is not worth
// waiting long for a process that may be stopped.
class BriefLock {
 public:
  explicit BriefLock(const os::File& file) : file_(file) {
    constexpr int kTries = 100;
    for (int i = 0; i < kTries && !file.try_lock(); ++i) std::this_thread::yield();
  }
  BriefLock(const BriefLock&) = delete;
  BriefLock& operator=(const BriefLock&) = delete;
  ~BriefLock() { file_.unlock(); }

 private:
  const os::File& file_;
};

}  // namespace

void DiskCache::open(const std::filesystem::path& folder, std::uint64_t max_bytes) {
  const std::string build = os::build_id();
  bucket_count_ = max_bytes / kFileBytesPerBucket;
  if (folder.empty() || build.empty() || bucket_count_ == 0) return;
  ring_bytes_ = max_bytes - kHeadBytes - bucket_count_ * sizeof(Bucket);
  build_ = digest(build);
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  file_ = os::File(folder / "stages-v1", os::File::Mode::kUpdate);
  // The limit may have been lowered since the last run.
  if (file_ && file_.size() > max_bytes) static_cast<void>(file_.truncate(0));
}

Digest DiskCache::own_key(const Digest& key) const {
  std::array parts = {key, build_};
  return digest(bytes_of(parts));
}

std::uint64_t DiskCache::bucket_offset(const Digest& key) const {
  return kHeadBytes + key.high % bucket_count_ * sizeof(Bucket);
}

std::uint64_t DiskCache::entry_offset(std::uint64_t position) const {
  return kHeadBytes + bucket_count_ * sizeof(Bucket) + position % ring_bytes_;
}

std::optional<std::vector<std::byte>> DiskCache::find(const Digest& key) {
  if (!file_) return std::nullopt;
  const Digest own = own_key(key);
  Bucket bucket{};
  if (!file_.read_at(bucket_offset(own), bytes_of(bucket))) return std::nullopt;
  const auto* slot = std::ranges::find(bucket, tag_of(own), &Slot::tag);
  if (slot == bucket.end() || slot->size < sizeof(Digest) || slot->size > ring_bytes_ / 4) return std::nullopt;

  std::vector<std::byte> entry(slot->size);
  if (!file_.read_at(entry_offset(slot->position), entry)) return std::nullopt;
  Digest stored;
  std::ranges::copy(std::span(entry).last(sizeof stored), bytes_of(stored).begin());
  entry.resize(entry.size() - sizeof stored);
  if (stored != checksum(own, entry)) return std::nullopt;
  return entry;
}

std::optional<std::uint64_t> DiskCache::reserve(std::uint64_t bytes) {
  std::uint64_t position = 0;
  if (!file_.read_at(0, bytes_of(position))) position = 0;
  // An entry is never split by the ring's end.
  const std::uint64_t room = ring_bytes_ - position % ring_bytes_;
  if (room < bytes) position += room;
  std::uint64_t head = position + bytes;
  if (head < position || position % ring_bytes_ + bytes > ring_bytes_) {  // a corrupt head has wrapped around
    position = 0;
    head = bytes;
  }
  return file_.write_at(0, bytes_of(head)) ? std::optional(position) : std::nullopt;
}

void DiskCache::store(const Digest& key, std::span<const std::byte> value) {
  const std::uint64_t size = value.size() + sizeof(Digest);
  if (!file_.is_writable() || size > std::min<std::uint64_t>(ring_bytes_ / 4, UINT32_MAX)) return;
  const Digest own = own_key(key);
  Digest sum = checksum(own, value);
  std::vector<std::byte> entry(size);
  std::ranges::copy(bytes_of(sum), std::copy_n(value.data(), value.size(), entry.data()));

  // The file's lock does not keep out this process's other instances.
  static std::mutex mutex;
  const std::lock_guard thread_lock(mutex);
  const BriefLock process_lock(file_);
  const std::optional<std::uint64_t> position = reserve(size);
  Bucket bucket{};
  if (!position || !file_.write_at(entry_offset(*position), entry) ||
      !file_.read_at(bucket_offset(own), bytes_of(bucket))) {
    return;
  }
  // Reuses the key's own slot, or else the one that has been stale the longest. Corrupt slots look stale too.
  auto* slot = std::ranges::find(bucket, tag_of(own), &Slot::tag);
  if (slot == bucket.end()) {
    slot = std::ranges::max_element(
        bucket, {}, [&](const Slot& other) { return other.size == 0 ? UINT64_MAX : *position - other.position; });
  }
  *slot = {.position = *position, .tag = tag_of(own), .size = static_cast<std::uint32_t>(size)};
  static_cast<void>(file_.write_at(bucket_offset(own), bytes_of(bucket)));
}

}  // namespace whittle
