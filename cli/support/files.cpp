#include "cli/support/files.h"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "cli/support/messages.h"
#include "core/system/os.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const {
    if (file != stdin && file != stdout) std::fclose(file);
  }
};
using File = std::unique_ptr<std::FILE, Closer>;

void put(const File& file, std::string_view bytes, const fs::path& shown) {
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() || std::fflush(file.get()) != 0) {
    fail_with_errno("cannot write " + shown.string());
  }
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size > max_bytes) fail("{} is larger than the limit of {} MiB", path.string(), max_bytes >> 20U);
  };
  const File file(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"));
  if (!file) fail_with_errno("cannot read " + path.string());
  if (path != "-" && fs::is_regular_file(path)) check_size(fs::file_size(path));

  std::string bytes;
  std::array<char, 1U << 16U> block;
  while (std::feof(file.get()) == 0) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), file.get());
    if (std::ferror(file.get()) != 0) fail_with_errno("cannot read " + path.string());
    bytes.append(block.data(), count);
    check_size(bytes.size());
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (path == "-") return put(File(stdout), bytes, "standard output");
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old)) return put(File(std::fopen(path.c_str(), "wbe")), bytes, path);

  if (const std::error_code error = os::replace_file(path, std::as_bytes(std::span(bytes)))) {
    fail("cannot write {}: {}", path.string(), error.message());
  }
}

std::vector<std::string_view> split_lines(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

ScratchFolder::ScratchFolder() {
  std::error_code error;
  const fs::path folder = fs::temp_directory_path(error);
  if (error) fail("TMPDIR does not name a folder: {}", error.message());
  std::string name = fs::absolute(folder / "whittle-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) fail_with_errno("cannot create " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace whittle::cli
