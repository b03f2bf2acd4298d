// Why a stage has its outcome. Code branches on Why; the words are for people, and stand only in the table here.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace whittle {

enum class Why : std::uint8_t {
  kNone,
  kRewriteNever,
  kNotInOnly,
  kInSkip,
  kReplaced,
  kQuarantined,
  kProbe,
  kAskingDriver,
  kDriverCached,
  kOptimizationDisabled,
  kDeviceUsesBinaries,
  kPipelineBinary,
  kShaderBinary,
  kCaptureReplay,
  kGeneratedCommands,
  kIdentifierOnly,
  kIdentifierUsed,
  kIdentifierTranslated,
  kUnknownModule,
  kUnknownStructure,
  kUnreadableCode,
  kNoEntryPoint,
  kConstantOutside,
  kConstantTwice,
  kConstantSize,
  kLittleGainExpected,
  kNoGain,
  kNotUnderstood,
  kSeemsInvalid,
  kInputNotChecked,
  kInvalidInput,
  kInvalidOutput,
  kModuleRejected,
  kCallRejected,
  kBatchRejected,
};

struct Wording {
  Why why;
  std::string_view name;   // in the report, so it never changes
  std::string_view words;  // a lone {} takes the optimizer's own
};

inline constexpr auto kWordings = std::to_array<Wording>({
    {Why::kNone, "", ""},
    {Why::kRewriteNever, "rewrite-never", "the setting 'rewrite' is 'never'"},
    {Why::kNotInOnly, "not-in-only", "the setting 'only' does not name it"},
    {Why::kInSkip, "in-skip", "the setting 'skip' names it"},
    {Why::kReplaced, "replaced", "replaced by {}"},
    {Why::kQuarantined, "quarantined",
     "it is in quarantine: an earlier run hung or died in the driver on its rewritten code (incident {})"},
    {Why::kProbe, "probe",
     "the call only asks whether the driver has the pipeline cached, and cannot wait for a rewrite"},
    {Why::kAskingDriver, "asking-driver", "Whittle first asks whether the driver has the original pipeline cached"},
    {Why::kDriverCached, "driver-cached", "the driver has the original pipeline cached"},
    {Why::kOptimizationDisabled, "optimization-disabled", "the application disabled optimization"},
    {Why::kDeviceUsesBinaries, "device-uses-binaries",
     "the device uses pipeline binaries, whose keys name the original code"},
    {Why::kPipelineBinary, "pipeline-binary", "the pipeline is made from pipeline binaries"},
    {Why::kShaderBinary, "shader-binary", "the shader is given as a driver's binary"},
    {Why::kCaptureReplay, "capture-replay", "capture and replay must reproduce the pipeline's group handles"},
    {Why::kGeneratedCommands, "generated-commands", "the {} is for device-generated commands"},
    {Why::kIdentifierOnly, "identifier-only", "the stage is given by a module identifier, without code"},
    {Why::kIdentifierUsed, "identifier-used",
     "the application uses this module's identifier, and Whittle has no cache in which to note a rewrite"},
    {Why::kIdentifierTranslated, "identifier-translated",
     "the pipeline is given by module identifiers, so the driver gets that of this stage's earlier rewrite"},
    {Why::kUnknownModule, "unknown-module", "the module's handle does not name one known piece of code"},
    {Why::kUnknownStructure, "unknown-structure", "an unknown structure (sType {}) precedes the stage's code"},
    {Why::kUnreadableCode, "unreadable-code", "the code is not SPIR-V in the host's byte order, of at most 64 MiB"},
    {Why::kNoEntryPoint, "no-entry-point", "the module has no such entry point"},
    {Why::kConstantOutside, "constant-outside", "constant {} lies outside the specialization data"},
    {Why::kConstantTwice, "constant-twice", "constant {} is given twice"},
    {Why::kConstantSize, "constant-size", "constant {} is given in {} bytes, but its type takes {}"},
    {Why::kLittleGainExpected, "little-gain-expected", "the module has too little to gain"},
    {Why::kNoGain, "no-gain", "{}"},
    {Why::kNotUnderstood, "not-understood", "{}"},
    {Why::kSeemsInvalid, "seems-invalid", "{}"},
    {Why::kInputNotChecked, "input-not-checked", "the input is not checked: {}"},
    {Why::kInvalidInput, "invalid-input", "the input was already invalid: {}"},
    {Why::kInvalidOutput, "invalid-output", "Whittle is at fault: the input is valid, but its output is not: {}"},
    {Why::kModuleRejected, "module-rejected", "the driver returned {} for the rewritten module"},
    {Why::kCallRejected, "call-rejected",
     "the driver returned {} for a call with this rewritten stage, and {} for the originals"},
    {Why::kBatchRejected, "batch-rejected", "the driver failed another part of the same call"},
});

constexpr const Wording& wording_of(Why why) { return *std::ranges::find(kWordings, why, &Wording::why); }

constexpr std::string_view name_of(Why why) { return wording_of(why).name; }

// kNone for a name that a later version added.
constexpr Why why_named(std::string_view name) {
  const auto found = std::ranges::find(kWordings, name, &Wording::name);
  return found == kWordings.end() ? Why::kNone : found->why;
}

struct Reason {
  Why why = Why::kNone;
  std::string text;
};

template <Why kWhy>
Reason because(const auto&... details) {
  constexpr std::string_view kWords = wording_of(kWhy).words;
  return {kWhy, fmt::format(kWords, details...)};
}

}  // namespace whittle
