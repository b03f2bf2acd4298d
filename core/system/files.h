// Files that a user gives to the layer, or that an earlier run left. A failure is thrown as std::runtime_error, with
// the cause but not the file's name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace whittle {

std::string read_bytes(const std::filesystem::path& path, std::size_t max_bytes);

// In the order in which they are stored.
std::vector<std::uint32_t> to_words(std::string_view bytes);

}  // namespace whittle
