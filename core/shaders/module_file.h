// A SPIR-V module as people keep it in a file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "whittle/optimizer.h"

namespace whittle {

// Assembly text is several times the size of its binary.
inline constexpr std::size_t kMaxModuleFileBytes = 8 * kMaxModuleBytes;

// Takes a binary of either byte order, or assembly text. Text without a version comment gets SPIR-V 1.`minor_version`.
// The words are in this machine's order, and not validated. Throws std::runtime_error with what is wrong, worded to
// follow the file's name: "is empty".
std::vector<std::uint32_t> parse_module(std::string bytes, std::uint32_t minor_version = 3);

}  // namespace whittle
