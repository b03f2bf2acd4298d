// What it takes to leave a record that outlives the process, and to watch it from within.
#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/statfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

#include "core/system/os.h"

namespace whittle::os {
namespace {

// Btrfs, ZFS and their like need new space for every write, and a network can go away.
bool overwrites_in_place(int descriptor) {
  constexpr auto kTypes = std::to_array<std::uint32_t>({EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, TMPFS_MAGIC});
  struct statfs system{};
  return fstatfs(descriptor, &system) == 0 && std::ranges::count(kTypes, static_cast<std::uint32_t>(system.f_type)) > 0;
}

class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

File File::open_existing(const std::filesystem::path& path) {
  File file;
  file.descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (!file) file.error_ = errno;
  return file;
}

Mapping::Mapping(const File& file, std::size_t size) {
  if (!overwrites_in_place(file.descriptor_) || (file.size() < size && !file.truncate(size))) return;
  if (fallocate(file.descriptor_, 0, 0, static_cast<off_t>(size)) != 0) return;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor_, 0);
  if (start == MAP_FAILED) return;
  bytes_ = {static_cast<std::byte*>(start), size};
  // All at once, the pages take a fraction of the time that they would take to fault in one by one.
  madvise(start, size, MADV_POPULATE_WRITE);
}

Mapping::Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  return *this;
}

Mapping::~Mapping() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

std::string program_name() { return program_invocation_short_name; }

std::thread start_quiet_thread(std::function<void()> work) {
  const BlockedSignals inherited;
  return std::thread(std::move(work));
}

CancellationDelay::CancellationDelay() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }

CancellationDelay::~CancellationDelay() { pthread_setcancelstate(before_, nullptr); }

// A signal is blocked while its handler runs.
bool is_handling_interrupt() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  const auto has = [&](int signal) { return sigismember(&blocked, signal) == 1; };
  return (has(SIGINT) || has(SIGTERM)) && !has(SIGSEGV) && !has(SIGABRT);
}

}  // namespace whittle::os
