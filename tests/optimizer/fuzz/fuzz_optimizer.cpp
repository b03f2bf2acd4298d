// The libFuzzer target: any bytes must give a refusal or a module, and the same one every time.
#include "fuzz_optimizer.h"

#include <cstdlib>
#include <cstring>
#include <vector>

#include "whittle/optimizer.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<std::uint32_t> words(size / sizeof(std::uint32_t));
  if (words.size() < 5) return 0;
  std::memcpy(words.data(), data, words.size() * sizeof(std::uint32_t));
  const whittle::Module module = whittle::Module::analyse(words);

  // The header's generator word means nothing to the optimizer, so it chooses the options.
  const std::uint32_t choices = words[2];
  const auto chosen = [choices](unsigned bit) { return (choices >> bit & 1U) != 0; };
  std::vector<whittle::SpecValue> values;
  for (std::uint32_t id = 0; id < 4 && chosen(0); ++id) values.push_back({id, choices >> (16 + 4 * id) & 15U});
  whittle::Options options{.values = values,
                           .keep_unset = chosen(1),
                           .strip_debug = chosen(2),
                           .only_if_gain = chosen(4) && chosen(5),
                           .trace = chosen(6),
                           .disabled = choices >> 8U & 0x7fU,
                           .verify = true,
                           .dump_ir = chosen(15)};
  if (chosen(7)) options.entry_point = 0;
  if (chosen(3)) options.read_outputs = whittle::Varyings(choices >> 16U);
  whittle::may_gain(words);
  whittle::plainly_has_effect(words);

  const whittle::Result result = module.specialize(options);
  const bool is_optimized = result.status == whittle::Result::Status::kOptimized;
  if (is_optimized == result.words.empty() || is_optimized != result.reason.empty()) std::abort();
  if (is_optimized && module.specialize(options).words != result.words) std::abort();
  return 0;
}
