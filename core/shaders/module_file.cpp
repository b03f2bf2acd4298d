#include "core/shaders/module_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/system/files.h"
#include "core/text/text.h"
#include "whittle/validate.h"

namespace whittle {
namespace {

using Words = std::vector<std::uint32_t>;

Words parse_text(std::string bytes, std::uint32_t minor_version) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    throw std::runtime_error("is UTF-16 text; save it as UTF-8");
  if (bytes.find('\0') != std::string::npos)
    throw std::runtime_error("is not SPIR-V: it does not begin with the magic number");
  const std::string text = plain_text(std::move(bytes));
  if (trimmed(text).empty()) throw std::runtime_error("is empty");
  // The first such comment counts.
  Assembly assembly = assemble(fmt::format("{}\n; Version: 1.{}\n", text, minor_version));
  if (assembly.fault.empty()) return std::move(assembly.words);
  throw std::runtime_error("is neither a SPIR-V binary nor SPIR-V assembly: " + assembly.fault);
}

Words parse_binary(std::string bytes, bool swapped) {
  constexpr std::size_t kWordBytes = sizeof(std::uint32_t);
  if (bytes.size() % kWordBytes != 0)
    throw std::runtime_error(fmt::format("is truncated: {} bytes are not whole words", bytes.size()));
  for (auto word = bytes.begin(); swapped && word != bytes.end(); word += kWordBytes)
    std::reverse(word, word + kWordBytes);
  return to_words(bytes);
}

}  // namespace

Words parse_module(std::string bytes, std::uint32_t minor_version) {
  const bool swapped = bytes.starts_with("\x07\x23\x02\x03");
  const bool binary = swapped || bytes.starts_with("\x03\x02\x23\x07");
  Words words = binary ? parse_binary(std::move(bytes), swapped) : parse_text(std::move(bytes), minor_version);
  if (std::span(words).size_bytes() <= kMaxModuleBytes) return words;
  throw std::runtime_error(fmt::format("is larger than the limit of {} MiB", kMaxModuleBytes >> 20U));
}

}  // namespace whittle
