#include "core/formats/live_switch.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <random>
#include <utility>

#include "core/system/folders.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHeader = "whittle-live 1\n";
constexpr std::size_t kWantedAt = kHeader.size();
constexpr std::size_t kBoundAt = kWantedAt + 1;

fs::path live_folder() { return state_folder().empty() ? fs::path() : state_folder() / "live"; }

bool write_version(const os::File& file, std::size_t offset, Version version) {
  return file.write_at(offset, std::as_bytes(std::span(&version, 1)));
}

}  // namespace

LiveSwitch::LiveSwitch(const fs::path& path) : file_(path, os::File::Mode::kUpdate) {
  const std::string name = path.filename();
  std::from_chars(name.data(), name.data() + name.size(), process_);
}

LiveSwitch::LiveSwitch(LiveSwitch&& other) noexcept
    : file_(std::move(other.file_)), process_(other.process_), owned_(std::exchange(other.owned_, {})) {}

LiveSwitch& LiveSwitch::operator=(LiveSwitch&& other) noexcept {
  std::swap(file_, other.file_);
  std::swap(process_, other.process_);
  std::swap(owned_, other.owned_);
  return *this;
}

LiveSwitch::~LiveSwitch() {
  std::error_code ignored;
  if (!owned_.empty()) fs::remove(owned_, ignored);
}

std::optional<LiveSwitch> LiveSwitch::create() {
  const fs::path folder = live_folder();
  if (folder.empty()) return std::nullopt;
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  find_all();
  // A process may have several devices, and processes in different containers may have the same id.
  const fs::path path = folder / fmt::format("{}-{:08x}", os::process_id(), std::random_device()());
  LiveSwitch made(path);
  if (!made.file_ || !made.file_.try_claim()) return std::nullopt;
  made.owned_ = path;
  const std::string text = fmt::format("{0}{1}{1}\n", kHeader, static_cast<char>(Version::kOptimized));
  if (!made.file_.write_at(0, std::as_bytes(std::span(text)))) return std::nullopt;
  return made;
}

std::vector<LiveSwitch> LiveSwitch::find_all() {
  std::vector<LiveSwitch> found;
  for (const fs::path& path : os::list_folder(live_folder())) {
    LiveSwitch candidate(path);
    // A file is written only once it is locked, so one that is still being made is passed over here.
    if (!candidate.read()) continue;
    if (candidate.file_.try_claim()) {
      candidate.owned_ = path;
    } else {
      found.push_back(std::move(candidate));
    }
  }
  std::ranges::sort(found, {}, &LiveSwitch::process);
  return found;
}

std::optional<LiveSwitch::State> LiveSwitch::read() const {
  std::array<char, kBoundAt + 1> text{};
  if (!file_.read_at(0, std::as_writable_bytes(std::span(text)))) return std::nullopt;
  if (std::string_view(text.data(), kHeader.size()) != kHeader) return std::nullopt;
  return State{.wanted = static_cast<Version>(text[kWantedAt]), .bound = static_cast<Version>(text[kBoundAt])};
}

bool LiveSwitch::want(Version version) const { return write_version(file_, kWantedAt, version); }

bool LiveSwitch::acknowledge(Version version) const { return write_version(file_, kBoundAt, version); }

}  // namespace whittle
