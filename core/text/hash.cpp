#include "core/text/hash.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace whittle {

Digest digest(std::span<const std::byte> bytes, std::uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  return {.high = hash.high64, .low = hash.low64};
}

// Every call's specialization data goes through this, and fmt takes ten times as long.
std::string hexadecimal(std::span<const std::byte> bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text(2 * bytes.size(), '0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    text[2 * i] = kDigits[std::to_integer<std::size_t>(bytes[i] >> 4U)];
    text[2 * i + 1] = kDigits[std::to_integer<std::size_t>(bytes[i]) & 0xfU];
  }
  return text;
}

std::string hash_text(const Digest& digest) { return fmt::format("{:016x}", digest.high); }

}  // namespace whittle
