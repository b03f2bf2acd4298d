#include "stages/shader.h"

#include <spirv/unified1/spirv.hpp>

#include "incidents/input_fault.h"
#include "stages/colour_scan.h"

namespace whittle {

std::shared_ptr<Shader> Shader::make(const void* code, std::size_t bytes, Storage storage) {
  constexpr std::size_t kHeaderBytes = 20;
  if (!code || bytes < kHeaderBytes || bytes > kMaxModuleBytes || bytes % sizeof(std::uint32_t) != 0) return nullptr;
  const std::span words(static_cast<const std::uint32_t*>(code), bytes / sizeof(std::uint32_t));
  return words[0] == spv::MagicNumber ? std::make_shared<Shader>(words, storage) : nullptr;
}

Shader::Shader(std::span<const std::uint32_t> words, Storage storage) : words_(words) {
  if (storage == Storage::kBorrow) return;
  copy_.assign(words.begin(), words.end());
  words_ = copy_;
}

Digest Shader::digest() {
  return once(scan_mutex_, digest_, [](auto words) { return whittle::digest(words); });
}

bool Shader::may_gain() { return once(scan_mutex_, may_gain_, whittle::may_gain); }

bool Shader::plainly_writes_colour() { return once(scan_mutex_, writes_colour_, whittle::plainly_writes_colour); }

bool Shader::has_broken_blocks() {
  return once(scan_mutex_, broken_blocks_, [](auto words) { return count_broken_blocks(words) > 0; });
}

Module Shader::analysis() { return once(analysis_mutex_, analysis_, Module::analyse); }

}  // namespace whittle
