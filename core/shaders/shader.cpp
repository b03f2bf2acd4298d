#include "core/shaders/shader.h"

#include <spirv/unified1/spirv.hpp>

#include "core/shaders/input_fault.h"

namespace whittle {
namespace {

// With the copy of its words, a module never holds over four times its size.
constexpr std::size_t kMaxAnalysisRatio = 3;
// The layer's records of it, and the allocator's.
constexpr std::size_t kBookkeepingBytes = 1024;

}  // namespace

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
  return once(digest_, [](auto words) { return whittle::digest(words); });
}

bool Shader::may_gain() {
  return once(may_gain_, [](auto words) { return whittle::may_gain(words); });
}

bool Shader::plainly_has_effect() { return once(has_effect_, whittle::plainly_has_effect); }

bool Shader::has_broken_blocks() {
  return once(broken_blocks_, [](auto words) { return count_broken_blocks(words) > 0; });
}

Module Shader::analysis() {
  const std::lock_guard lock(analysis_mutex_);
  if (analysis_) return *analysis_;
  Module module = Module::analyse(words_);
  if (module.memory_bytes() + kBookkeepingBytes <= kMaxAnalysisRatio * words_.size_bytes()) analysis_ = module;
  return module;
}

}  // namespace whittle
