// Temporary folders and whole files. Failures are thrown.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace whittle::test {

// A new, empty folder, removed with all that it holds.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

// Both create the folders above the file. gpu::read_spirv() reads words back.
void write_file(const std::filesystem::path& path, std::string_view contents);
void write_words(const std::filesystem::path& path, std::span<const std::uint32_t> words);

}  // namespace whittle::test
