#include "core/system/folders.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "core/system/os.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

// The XDG specification has relative paths ignored.
fs::path user_folder(const char* variable, const char* below_home) {
  if (const fs::path base = os::environment(variable); base.is_absolute()) return base / "whittle";
  if (const fs::path home = os::environment("HOME"); home.is_absolute()) return home / below_home / "whittle";
  return {};
}

// Calls visit(path) on all that is under `path`, and then on itself. Links are not followed.
template <class Visit>
void walk(const fs::path& path, const Visit& visit) {
  std::error_code error;
  if (fs::is_directory(fs::symlink_status(path, error))) {
    for (const fs::path& inner : os::list_folder(path)) walk(inner, visit);
  }
  visit(path);
}

// Another process may be removing the same files, so errors are ignored.
std::uintmax_t bytes_in(const fs::path& path) {
  std::uintmax_t total = 0;
  walk(path, [&](const fs::path& file) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(file, error);
    if (!error) total += size;
  });
  return total;
}

}  // namespace

fs::path cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

fs::path state_folder() { return user_folder("XDG_STATE_HOME", ".local/state"); }

void remove_tree(const fs::path& path) {
  std::error_code ignored;
  walk(path, [&](const fs::path& entry) { fs::remove(entry, ignored); });
}

void prune_folder(const fs::path& folder, std::uintmax_t max_bytes, std::size_t max_entries) {
  struct Entry {
    fs::file_time_type written;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (const fs::path& path : os::list_folder(folder)) {
    entries.push_back({fs::last_write_time(path, error), bytes_in(path), path});
  }
  std::ranges::sort(entries, std::greater(), &Entry::written);
  std::uintmax_t total = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    total += entries[i].bytes;
    if (i > 0 && (total > max_bytes || i >= max_entries)) remove_tree(entries[i].path);
  }
}

}  // namespace whittle
