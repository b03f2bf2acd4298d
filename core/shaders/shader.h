// An application's SPIR-V, and what has been learnt of it. Each fact is worked out once, when first asked for.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/text/hash.h"
#include "whittle/optimizer.h"

namespace whittle {

class Shader {
 public:
  enum class Storage : std::uint8_t { kCopy, kBorrow };

  // Null unless the code is SPIR-V in the host's byte order, within the optimizer's limit.
  static std::shared_ptr<Shader> make(const void* code, std::size_t bytes, Storage storage);

  Shader(std::span<const std::uint32_t> words, Storage storage);

  [[nodiscard]] std::span<const std::uint32_t> words() const { return words_; }
  Digest digest();
  bool may_gain();
  bool plainly_has_effect();
  bool has_broken_blocks();
  // Kept for as long as the shader lives, unless it is unusually large for the words.
  Module analysis();

 private:
  // Not std::call_once, which cannot pass an exception through a statically linked unwinder.
  template <class Value, class Compute>
  Value once(std::optional<Value>& value, const Compute& compute) {
    const std::lock_guard lock(scan_mutex_);
    if (!value) value = compute(words_);
    return *value;
  }

  std::vector<std::uint32_t> copy_;
  std::span<const std::uint32_t> words_;
  std::mutex scan_mutex_;
  std::optional<Digest> digest_;
  std::optional<bool> may_gain_;
  std::optional<bool> has_effect_;
  std::optional<bool> broken_blocks_;
  std::mutex analysis_mutex_;
  std::optional<Module> analysis_;
};

}  // namespace whittle
