#include "core/system/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

namespace whittle {

std::string read_bytes(const std::filesystem::path& path, std::size_t max_bytes) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error(error.message());
  if (size > max_bytes) throw std::runtime_error(fmt::format("it is larger than {} MiB", max_bytes >> 20U));
  std::string bytes(size, '\0');
  if (std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) return bytes;
  throw std::runtime_error("it cannot be read");
}

std::vector<std::uint32_t> to_words(std::string_view bytes) {
  if (bytes.size() % sizeof(std::uint32_t) != 0) {
    throw std::runtime_error(fmt::format("it is truncated: {} bytes are not whole words", bytes.size()));
  }
  std::vector<std::uint32_t> words(bytes.size() / sizeof(std::uint32_t));
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  return words;
}

}  // namespace whittle
