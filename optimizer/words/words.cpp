#include "words/words.h"

#include <utility>

namespace whittle::optimizer {

void refuse(Cause cause, std::string reason) { throw Refusal{cause, std::move(reason)}; }
void refuse(Cause cause, const char* reason) { refuse(cause, std::string(reason)); }
void refuse(std::string reason) { refuse(Cause::kMalformed, std::move(reason)); }
void refuse(const char* reason) { refuse(std::string(reason)); }
void refuse_id(Id id, const char* fault) { refuse("id " + std::to_string(id.number()) + " " + fault); }

std::size_t string_length(Words words) {
  const auto last =
      std::ranges::find_if(words, [](Word word) { return ((word - 0x01010101U) & ~word & 0x80808080U) != 0; });
  if (last == words.end()) refuse("a string has no end");
  return static_cast<std::size_t>(last - words.begin()) + 1;
}

std::string string_of(Words words) {
  std::string text;
  for (const Word word : words) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const auto character = static_cast<char>(word >> shift);
      if (character == 0) return text;
      text += character;
    }
  }
  return text;
}

}  // namespace whittle::optimizer
