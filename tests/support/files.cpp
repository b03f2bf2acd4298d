#include "support/files.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace whittle::test {

TempDir::TempDir() {
  std::string name = std::filesystem::temp_directory_path() / "whittle-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "mkdtemp");
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

void write_words(const std::filesystem::path& path, std::span<const std::uint32_t> words) {
  write_file(path, {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}

}  // namespace whittle::test
