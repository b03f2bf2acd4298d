#include "common/folders.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "common/os.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

// The XDG specification has relative paths ignored.
fs::path user_folder(const char* variable, const char* below_home) {
  if (const fs::path base = os::environment(variable); base.is_absolute()) return base / "whittle";
  if (const fs::path home = os::environment("HOME"); home.is_absolute()) return home / below_home / "whittle";
  return {};
}

// Another process may be removing the same files, so no error stops the walk.
template <class Visit>
void for_each_entry(const fs::path& folder, const Visit& visit) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    visit(*entry);
  }
}

std::uintmax_t bytes_in(const fs::directory_entry& entry) {
  std::error_code error;
  if (entry.is_symlink(error)) return 0;
  if (!entry.is_directory(error)) {
    const std::uintmax_t size = entry.file_size(error);
    return error ? 0 : size;
  }
  std::uintmax_t total = 0;
  for_each_entry(entry.path(), [&](const fs::directory_entry& inner) { total += bytes_in(inner); });
  return total;
}

}  // namespace

fs::path cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

fs::path state_folder() { return user_folder("XDG_STATE_HOME", ".local/state"); }

void prune_folder(const fs::path& folder, std::uintmax_t max_bytes, std::size_t max_entries) {
  struct Entry {
    fs::file_time_type written;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for_each_entry(folder, [&](const fs::directory_entry& entry) {
    entries.push_back({entry.last_write_time(error), bytes_in(entry), entry.path()});
  });
  std::ranges::sort(entries, std::greater(), &Entry::written);
  std::uintmax_t total = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    total += entries[i].bytes;
    if (i > 0 && (total > max_bytes || i >= max_entries)) fs::remove_all(entries[i].path, error);
  }
}

}  // namespace whittle
