#include <dirent.h>
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <system_error>
#include <utility>

#include "core/system/os.h"

namespace whittle::os {
namespace {

// A write past `ulimit -f` would kill the program with SIGXFSZ.
std::uint64_t file_size_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

// Repeats `move(bytes done so far)` until `size` bytes are done.
template <class Move>
bool move_all(std::size_t size, const Move& move) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = move(done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    done += static_cast<std::size_t>(count);
  }
  return true;
}

bool write_all(int descriptor, std::span<const std::byte> bytes) {
  return move_all(bytes.size(), [&](std::size_t done) { return write(descriptor, &bytes[done], bytes.size() - done); });
}

// A pipe that nobody reads, or a stream at its size limit, would kill the program with a signal.
bool write_to_stream(int descriptor, std::string_view text) {
  sigset_t fatal;
  sigset_t before;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &before);
  const bool written = write_all(descriptor, std::as_bytes(std::span(text)));
  constexpr timespec kNoWait{};
  if (!written && (errno == EPIPE || errno == EFBIG)) sigtimedwait(&fatal, nullptr, &kNoWait);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return written;
}

bool set_lock(int descriptor, short type) {
  struct flock whole_file{.l_type = type, .l_whence = SEEK_SET};
  return fcntl(descriptor, F_SETLK, &whole_file) == 0;
}

std::string find_build_note(const char* notes, std::size_t size) {
  const auto padded = [](std::size_t length) { return (length + 3) & ~std::size_t{3}; };
  for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes + at, sizeof note);
    const std::size_t content = at + sizeof note + padded(note.n_namesz);
    at = content + padded(note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && at <= size) return {notes + content, note.n_descsz};
  }
  return {};
}

}  // namespace

std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

int process_id() { return getpid(); }

std::string build_id() {
  dl_phdr_info own{};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* found) {
        const auto address = reinterpret_cast<ElfW(Addr)>(&process_id) - object->dlpi_addr;
        const bool holds = std::ranges::any_of(std::span(object->dlpi_phdr, object->dlpi_phnum), [&](const auto& part) {
          return part.p_type == PT_LOAD && address - part.p_vaddr < part.p_memsz;
        });
        if (holds) *static_cast<dl_phdr_info*>(found) = *object;
        return holds ? 1 : 0;
      },
      &own);
  for (const auto& part : std::span(own.dlpi_phdr, own.dlpi_phnum)) {
    if (part.p_type != PT_NOTE) continue;
    std::string id = find_build_note(reinterpret_cast<const char*>(own.dlpi_addr + part.p_vaddr), part.p_memsz);
    if (!id.empty()) return id;
  }
  return {};
}

std::string own_library() {
  Dl_info info{};
  return dladdr(reinterpret_cast<const void*>(&process_id), &info) != 0 ? info.dli_fname : "";
}

void* find_symbol_beside(const void* address, const char* name) {
  Dl_info info{};
  void* library = dladdr(address, &info) != 0 ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (!library) return nullptr;
  void* symbol = dlsym(library, name);
  dlclose(library);
  return symbol;
}

void write_to_standard_error(std::string_view text) { write_to_stream(STDERR_FILENO, text); }

unsigned processor_count() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? static_cast<unsigned>(CPU_COUNT(&set)) : 1;
}

File::File(const std::filesystem::path& path, Mode mode) {
  if (mode == Mode::kAppend) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  } else {
    descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  }
  writable_ = descriptor_ >= 0;
  if (!writable_ && mode == Mode::kUpdate) descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) error_ = errno;
  // Reading ahead would fill memory with the holes of a sparse file.
  if (descriptor_ >= 0 && mode == Mode::kUpdate) posix_fadvise(descriptor_, 0, 0, POSIX_FADV_RANDOM);
}

File::File(File&& other) noexcept { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(error_, other.error_);
  std::swap(writable_, other.writable_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string File::error() const { return std::generic_category().message(error_); }

bool File::append(std::string_view text) const {
  if (const std::uint64_t limit = file_size_limit(); limit != RLIM_INFINITY && size() + text.size() > limit) {
    return false;
  }
  return write_to_stream(descriptor_, text);
}

bool File::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  return move_all(bytes.size(), [&](std::size_t done) {
    return pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
  });
}

bool File::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  return offset + bytes.size() <= file_size_limit() && lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) >= 0 &&
         write_all(descriptor_, bytes);
}

std::uint64_t File::size() const {
  struct stat status{};
  return fstat(descriptor_, &status) == 0 ? static_cast<std::uint64_t>(status.st_size) : 0;
}

bool File::truncate(std::uint64_t size) const {
  return size <= file_size_limit() && ftruncate(descriptor_, static_cast<off_t>(size)) == 0;
}

bool File::try_lock() const { return set_lock(descriptor_, F_WRLCK); }

bool File::try_lock_shared() const { return set_lock(descriptor_, F_RDLCK); }

void File::unlock() const { set_lock(descriptor_, F_UNLCK); }

bool File::try_claim() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
  while (const dirent* entry = stream ? readdir(stream.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") paths.push_back(folder / name);
  }
  return paths;
}

std::error_code replace_file(const std::filesystem::path& path, std::span<const std::byte> bytes) {
  namespace fs = std::filesystem;
  if (bytes.size() > file_size_limit()) return std::make_error_code(std::errc::file_too_large);
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  const fs::path target = fs::exists(old) ? fs::canonical(path, error) : path;
  if (target.empty()) return error;

  static std::atomic<unsigned> serial;
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const fs::path draft = target.parent_path() / fmt::format(".whittle-{}-{:x}-{}", process_id(), now, serial++);
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return {errno, std::generic_category()};
  if (fs::exists(old)) fchmod(descriptor, static_cast<mode_t>(old.permissions()));
  const bool written = write_all(descriptor, bytes);
  if (close(descriptor) == 0 && written && rename(draft.c_str(), target.c_str()) == 0) return {};
  error.assign(errno, std::generic_category());
  unlink(draft.c_str());
  return error;
}

bool write_file(const std::filesystem::path& path, std::span<const std::byte> bytes) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  return !replace_file(path, bytes);
}

}  // namespace whittle::os
