// Whole-file input and output. The path "-" is standard input or output. Failures throw Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::cli {

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes = SIZE_MAX);

// A regular file is replaced atomically: on any failure, what was there stays.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// The lines of a text, without their ends (LF, CRLF or CR) or a byte-order mark.
std::vector<std::string_view> split_lines(std::string_view text);

// A new private folder, removed with its contents on destruction.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace whittle::cli
