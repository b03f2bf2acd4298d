// How shaders and cached results are named.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace whittle {

// XXH3's 128 bits.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const Digest&) const = default;
};

Digest digest(std::span<const std::byte> bytes, std::uint64_t seed = 0);
inline Digest digest(std::span<const std::uint32_t> words) { return digest(std::as_bytes(words)); }
inline Digest digest(std::string_view text) { return digest(std::as_bytes(std::span(text))); }

// Two digits for each byte.
std::string hexadecimal(std::span<const std::byte> bytes);

// 16 hexadecimal digits: the first half of what `xxhsum -H2` prints.
std::string hash_text(const Digest& digest);

// The name of a shader in logs, reports, settings and file names.
inline std::string shader_hash(std::span<const std::uint32_t> words) { return hash_text(digest(words)); }

}  // namespace whittle
