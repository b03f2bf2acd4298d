// A quick look at a fragment module's raw words, which spares most shaders the search for a silent one.
#pragma once

#include "words/words.h"

namespace whittle::optimizer {

// See whittle::plainly_has_effect().
bool finds_plain_effect(Words words);

}  // namespace whittle::optimizer
