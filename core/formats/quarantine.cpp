#include "core/formats/quarantine.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "core/system/folders.h"
#include "core/system/os.h"
#include "core/text/text.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

// Both indexed by Blow.
constexpr auto kBlowNames = std::to_array<std::string_view>({"died", "crashed", "hung"});
constexpr auto kBlowWeights = std::to_array<unsigned>({1, 2, 3});

// Two kills can fall in one call by chance, so their hold is just long enough for the launches that follow.
constexpr unsigned kBriefHoldWeight = 2;
constexpr std::chrono::minutes kBriefHold(10);
constexpr unsigned kLastingHoldWeight = 3;

constexpr std::size_t kMaxStrikes = 10'000;

// A fault tends to recur in the same call, and kills do not. So strikes in different calls count half.
bool is_held(std::span<const Strike* const> strikes) {
  std::map<std::string_view, unsigned> by_call;
  unsigned total = 0;
  unsigned weight = 0;
  for (const Strike* strike : strikes) {
    const unsigned own = kBlowWeights.at(static_cast<std::size_t>(strike->blow));
    total += own;
    weight = std::max({weight, by_call[strike->call] += own, total / 2});
  }
  const auto age = fs::file_time_type::clock::now() - std::ranges::max(strikes, {}, &Strike::time)->time;
  return weight >= kLastingHoldWeight || (weight >= kBriefHoldWeight && std::chrono::abs(age) < kBriefHold);
}

}  // namespace

HeldShaders held_shaders(std::span<const Strike> strikes) {
  std::map<std::pair<std::string, Setup>, std::vector<const Strike*>> groups;
  for (const Strike& strike : strikes) groups[{strike.shader, strike.setup}].push_back(&strike);
  HeldShaders held;
  for (const auto& [key, group] : groups) {
    if (is_held(group)) held[key.first] = std::ranges::max(group, {}, &Strike::time)->incident;
  }
  return held;
}

Quarantine::Quarantine(const fs::path& state_folder) {
  if (state_folder.empty()) return;
  folder_ = state_folder / "quarantine-v2";
  format_1_folder_ = state_folder / "quarantine-v1";
}

std::vector<Strike> Quarantine::all_strikes() const {
  std::vector<Strike> all;
  std::error_code error;
  for (const fs::path& path : os::list_folder(folder_)) {
    const std::string name = path.filename();
    const std::vector<std::string_view> views = split(name, '_');
    const std::vector<std::string> parts(views.begin(), views.end());
    const auto* blow = parts.size() == 7 ? std::ranges::find(kBlowNames, parts[5]) : kBlowNames.end();
    if (blow == kBlowNames.end()) continue;
    all.push_back({.shader = parts[0],
                   .setup = {parts[1], parts[2], parts[3]},
                   .call = parts[4],
                   .blow = static_cast<Blow>(blow - kBlowNames.begin()),
                   .incident = parts[6],
                   .path = path,
                   .time = fs::last_write_time(path, error)});
  }
  // These held for good, and do so until a layer has adopted them.
  for (const fs::path& path : os::list_folder(format_1_folder_)) {
    const std::string name = path.filename();
    const std::vector<std::string_view> parts = split(name, '.');
    if (parts.size() != 3) continue;
    all.push_back({.shader = std::string(parts[0]),
                   .setup = {.gpu = std::string(parts[1])},
                   .blow = Blow::kHang,
                   .incident = std::string(parts[2]),
                   .path = path,
                   .time = fs::last_write_time(path, error)});
  }
  return all;
}

std::vector<Strike> Quarantine::strikes() const {
  std::vector<Strike> all = all_strikes();
  std::erase_if(all, [](const Strike& strike) {
    return !strike.setup.whittle.empty() && strike.setup.whittle != WHITTLE_VERSION;
  });
  return all;
}

bool Quarantine::add(const Strike& strike) const {
  const Setup& setup = strike.setup;
  const std::string name =
      fmt::format("{}_{}_{}_{}_{}_{}_{}", strike.shader, setup.gpu, setup.driver, setup.whittle, strike.call,
                  kBlowNames.at(static_cast<std::size_t>(strike.blow)), strike.incident);
  if (folder_.empty() || fs::path(name).has_parent_path() || !os::write_file(folder_ / name, {})) return false;
  prune_folder(folder_, UINTMAX_MAX, kMaxStrikes);
  return true;
}

void Quarantine::release(const std::string& incident) const {
  for (const Strike& strike : all_strikes()) {
    if (strike.incident == incident) remove_tree(strike.path);
  }
}

}  // namespace whittle
