// Rules out, from their raw words, the modules that are too small to repay even being analysed.
#pragma once

#include "words/words.h"

namespace whittle::optimizer {

// `words` need not be valid.
bool is_worth_trying(Words words);

}  // namespace whittle::optimizer
