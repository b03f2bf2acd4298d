// The layer formats JSON directly, as a JSON tree allocates in its destructor, and so ends the process if memory runs
// out.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace whittle {

// A JSON string, with its quotes. Invalid UTF-8 becomes U+FFFD.
std::string json_text(std::string_view text);

inline double microseconds(std::chrono::duration<double, std::micro> time) { return time.count(); }

}  // namespace whittle
