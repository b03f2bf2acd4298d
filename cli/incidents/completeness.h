#pragma once

#include "core/formats/incident.h"

namespace whittle::cli {

// Throws Error, naming what is missing, unless the incident describes all that the driver was given. Without some of
// it the call is a different one, often an invalid one, and how it ends says nothing of the program's.
void require_whole(const Incident& incident);

}  // namespace whittle::cli
