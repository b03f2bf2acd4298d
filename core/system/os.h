// Everything particular to an operating system. Nothing here throws, apart from std::bad_alloc, or raises a signal.
//
// A program may enter a sandbox while its files are open. Chromium's kills the process on flock and pwrite64, so
// neither is used on a file that stays open.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace whittle::os {

// Empty if the variable is unset, or if the process runs with another user's privileges.
std::string environment(const char* name);

int process_id();

// Bytes that differ between any two builds of the program or library that holds this code; empty if unknown.
std::string build_id();

// The processors that this process may run on.
unsigned processor_count();

// An open file that child programs do not inherit. Any thread may use it.
class File {
 public:
  enum class Mode : std::uint8_t {
    kAppend,  // created if missing
    kUpdate,  // created if missing, for its owner alone; opened for reading if it cannot be written
  };

  File() = default;
  // An existing file, for reading.
  static File open_existing(const std::filesystem::path& path);
  File(const std::filesystem::path& path, Mode mode);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  explicit operator bool() const { return descriptor_ >= 0; }
  [[nodiscard]] bool is_writable() const { return writable_; }
  // Why it could not be opened.
  [[nodiscard]] std::string error() const;

  // These give false unless every byte was moved. What several processes append is never interleaved.
  [[nodiscard]] bool append(std::string_view text) const;
  [[nodiscard]] bool read_at(std::uint64_t offset, std::span<std::byte> bytes) const;
  // One thread at a time.
  [[nodiscard]] bool write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;

  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] bool truncate(std::uint64_t size) const;

  // An advisory lock against other processes. It ends with this process, or when that closes any File for this path.
  [[nodiscard]] bool try_lock() const;
  [[nodiscard]] bool try_lock_shared() const;
  void unlock() const;
  // A separate advisory lock against every other File, which lasts as long as this one. Take it only after opening.
  [[nodiscard]] bool try_claim() const;

 private:
  friend class Mapping;

  int descriptor_ = -1;
  int error_ = 0;
  bool writable_ = false;
};

// The start of a file, as memory whose contents outlive the process. It is empty unless no store to it can fail, which
// would raise SIGBUS: the space must be there, on a file system that overwrites blocks in place.
class Mapping {
 public:
  Mapping() = default;
  Mapping(const File& file, std::size_t size);
  Mapping(Mapping&& other) noexcept;
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

std::string program_name();

// Not through the program's own stream, which one of its threads may have locked.
void write_to_standard_error(std::string_view text);

// While it lives, a request to cancel this thread waits. Acting on it could leave one of Whittle's locks held.
class CancellationDelay {
 public:
  CancellationDelay();
  CancellationDelay(const CancellationDelay&) = delete;
  CancellationDelay& operator=(const CancellationDelay&) = delete;
  ~CancellationDelay();

 private:
  int before_ = 0;
};

// The file of the program or library that holds this code.
std::string own_library();

// A function that is exported by the library which holds `address`, or null.
void* find_symbol_beside(const void* address, const char* name);

// A thread on which none of the program's signals is delivered.
std::thread start_quiet_thread(std::function<void()> work);

// Whether this thread seems to be in the program's handler for Ctrl-C or a request to terminate.
bool is_handling_interrupt();

// What a folder holds, as far as it can be read. std::filesystem's own listing ends the process if memory runs out.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

// Readers see all of the new file or none, and on failure what was there stays. It keeps the old file's permissions,
// and a link to that file stays one.
std::error_code replace_file(const std::filesystem::path& path, std::span<const std::byte> bytes);

// The same, after creating the folders above the file.
bool write_file(const std::filesystem::path& path, std::span<const std::byte> bytes);

}  // namespace whittle::os
