// The layer formats JSON directly, as a JSON tree allocates in its destructor, and so ends the process if memory runs
// out.
#pragma once

#include <string>
#include <string_view>

namespace whittle {

// A JSON string, with its quotes. Invalid UTF-8 becomes U+FFFD.
std::string json_text(std::string_view text);

}  // namespace whittle
