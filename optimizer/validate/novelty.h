// Tells a module that is newer than the validator from one that is wrong. SPIRV-Tools calls both invalid.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace whittle {

// What the module has that the validator does not know, such as "capability 6912". `message` is the last that the
// validator gave for it.
std::optional<std::string> find_novelty(std::span<const std::uint32_t> words, std::string_view message);

// Whether the instructions fill the module exactly and no function is missing or cut short. This needs no grammar, so
// it holds for any version of SPIR-V.
bool is_whole(std::span<const std::uint32_t> words);

}  // namespace whittle
