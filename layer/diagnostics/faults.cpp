#include "layer/diagnostics/faults.h"

#include <fmt/format.h>

#include "core/system/folders.h"

namespace whittle {
namespace {

constexpr std::uintmax_t kMaxFaultBytes = std::uintmax_t{64} << 20U;
constexpr std::size_t kMaxFaults = 100;

// Gives the folder, or nothing if it could not be written.
std::filesystem::path save_fault(const Rules& rules, const Stage& stage, std::string_view message) {
  if (state_folder().empty()) return {};
  const std::filesystem::path faults = state_folder() / "faults";
  const std::filesystem::path folder = faults / fmt::format("{}-{:.8}", stage.hash(), hash_text(stage.variant()));
  const std::string text =
      fmt::format("whittle-fault 1\nWhittle {}\n{}\n{}\n", WHITTLE_VERSION, fingerprint(rules), message);
  const bool saved = os::write_file(folder / "original.spv", std::as_bytes(stage.original_words())) &&
                     os::write_file(folder / "rewritten.spv", std::as_bytes(std::span(stage.ruling.words))) &&
                     os::write_file(folder / "fault.txt", std::as_bytes(std::span(text)));
  prune_folder(faults, kMaxFaultBytes, kMaxFaults);
  return saved ? folder : std::filesystem::path();
}

}  // namespace

void report_own_fault(Log& log, const Rules& rules, const Stage& stage, const char* id, std::string_view what) {
  const std::string message = fmt::format("{}: the driver gets the original, because {}", describe(stage), what);
  const std::filesystem::path folder = save_fault(rules, stage, message);
  log.write(LogLevel::kError, id,
            folder.empty() ? message + "\nThe modules could not be saved."
                           : fmt::format("{}\nBoth modules are saved in {}", message, folder.string()));
}

}  // namespace whittle
