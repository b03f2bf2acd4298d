// SPIR-V modules in files. Failures throw Error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "whittle/optimizer.h"
#include "whittle/validate.h"

namespace whittle::cli {

// Reads a binary of either byte order, or assembly text, whatever the file is called. The words are in this machine's
// order, and not validated.
std::vector<std::uint32_t> read_module(const std::filesystem::path& path);

struct ValidModule {
  std::vector<std::uint32_t> words;
  Rules rules;  // the strictest that it passes
  // If not empty, why the validator cannot judge this module, which must therefore be left alone.
  std::string too_new;
};

// Throws if the module is invalid.
ValidModule read_valid_module(const std::filesystem::path& path);

// Writes assembly text if asked to or if the name ends in .spvasm, and otherwise a binary.
void write_module(const std::filesystem::path& path, std::span<const std::uint32_t> words, bool as_text = false);

// The files given, and the .spv and .spvasm files anywhere under the folders given, sorted.
std::vector<std::filesystem::path> find_modules(std::span<const std::string> paths);

// Takes NAME, or NAME:STAGE where several entry points share a name.
std::size_t choose_entry_point(const Module& module, std::string_view text);

}  // namespace whittle::cli
