// What the marked driver does with a shader that declares one of these as a constant. It also hangs on a branch that is
// outside any block. In a graphics pipeline it does so only if blending is on, and for a library only once it is
// linked.
#pragma once

#include <cstdint>

namespace whittle::test {

inline constexpr std::uint32_t kHangs = 0xbad00010;
inline constexpr std::uint32_t kCrashes = 0xbad00020;
inline constexpr std::uint32_t kCrashesInModule = 0xbad00030;  // in vkCreateShaderModule
inline constexpr std::uint32_t kExits = 0xbad00040;
inline constexpr std::uint32_t kFails = 0xbad00050;
inline constexpr std::uint32_t kWaits = 0xbad00060;        // until there is a file "go" in the working folder
inline constexpr std::uint32_t kMiscompiled = 0xbad00070;  // the constant becomes 0
inline constexpr std::uint32_t kEndsThread = 0xbad00080;
inline constexpr std::uint32_t kThrows = 0xbad00090;  // the mark itself, as one of the program's callbacks might
inline constexpr std::uint32_t kGrows = 0xbad000a0;   // a compute pipeline has 150 machine instructions, not 100

// On standard error, before it hangs or waits.
inline constexpr const char* kStuck = "driver: stuck\n";

inline constexpr const char* kRealDriverVariable = "WHITTLE_TEST_REAL_DRIVER";
// If it is set, the driver has another version number.
inline constexpr const char* kUpdatedVariable = "WHITTLE_TEST_UPDATED_DRIVER";
// If it is set, the driver has VK_KHR_pipeline_executable_properties.
inline constexpr const char* kCountingVariable = "WHITTLE_TEST_COUNTING_DRIVER";

}  // namespace whittle::test
