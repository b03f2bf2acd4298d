#include "cli/outputs/noise.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <sstream>

#include "cli/support/files.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kTile = 16;
// How many times further from A than A's own runs every run of B must be.
constexpr std::uint64_t kFarBeyondNoise = 3;
constexpr std::size_t kLongestWord = 80;

struct Range {
  void include(std::size_t count) {
    least = std::min(least, count);
    most = std::max(most, count);
    ++runs;
  }

  std::size_t least = SIZE_MAX;
  std::size_t most = 0;
  std::size_t runs = 0;
};

// Order is ignored, as a program's threads may print in any.
struct WordCounts {
  explicit WordCounts(const std::vector<fs::path>& files) : runs(files.size()) {
    for (const fs::path& file : files) {
      std::map<std::string, std::size_t> counts;
      std::size_t count = 0;
      std::istringstream text(read_file(file));
      for (std::string word; text >> word; ++count) ++counts[word];
      for (const auto& [word, times] : counts) words[word].include(times);
      total.include(count);
    }
  }

  [[nodiscard]] bool is_steady(const Range& range) const { return range.runs == runs && range.least == range.most; }
  [[nodiscard]] std::size_t most(const std::string& word) const {
    return words.contains(word) ? words.at(word).most : 0;
  }

  std::size_t runs;
  std::map<std::string, Range> words;
  Range total;
};

// A word that every run of one arm has equally often, and every run of the other less often.
const std::string* find_lost_word(const WordCounts& from, const WordCounts& to) {
  for (const auto& [word, range] : from.words) {
    if (from.is_steady(range) && to.most(word) < range.least) return &word;
  }
  return nullptr;
}

std::uint64_t total_distance(const Raster& one, const Raster& other) {
  std::uint64_t sum = 0;
  for (std::size_t pixel = 0; pixel < one.size(); ++pixel) sum += one.distance(other, pixel);
  return sum;
}

}  // namespace

NoiseMap::NoiseMap(const Raster& shape)
    : width_(shape.width),
      columns_(shape.width / kTile + 1),
      rows_(shape.height / kTile + 1),
      tiles_(columns_ * rows_) {}

void NoiseMap::mark_differences(const Raster& one, const Raster& other) {
  for (std::size_t pixel = 0; pixel < one.size(); ++pixel) {
    if (one.distance(other, pixel) == 0) continue;
    const std::size_t x = pixel % width_ / kTile;
    const std::size_t y = pixel / width_ / kTile;
    for (std::size_t row = y == 0 ? 0 : y - 1; row < std::min(y + 2, rows_); ++row) {
      for (std::size_t column = x == 0 ? 0 : x - 1; column < std::min(x + 2, columns_); ++column) {
        tiles_[row * columns_ + column] = true;
      }
    }
  }
}

bool NoiseMap::covers(std::size_t pixel) const {
  return tiles_[pixel / width_ / kTile * columns_ + pixel % width_ / kTile];
}

void judge_noisy_text(const Samples& samples, Comparison& comparison) {
  const WordCounts a(samples.a);
  const WordCounts b(samples.b);
  comparison.sameness = Sameness::kDifferent;
  if (const std::string* lost = find_lost_word(a, b)) {
    comparison.detail =
        fmt::format("every run of B lacks a '{}' that every run of A has", lost->substr(0, kLongestWord));
  } else if (const std::string* gained = b.total.least > a.total.most ? find_lost_word(b, a) : nullptr) {
    comparison.detail = fmt::format("every run of B adds a '{}'", gained->substr(0, kLongestWord));
  } else {
    comparison.sameness = Sameness::kNoise;
    comparison.detail = "it varies between runs of A too; the words that do not are the same in B";
  }
}

void judge_noisy_raster(const Samples& samples, NoiseMap& noise, Comparison& comparison) {
  comparison.sameness = Sameness::kNoise;
  comparison.detail = "even its size varies between runs of A, so it cannot be judged";
  const Raster first_a(read_file(samples.a.front()));
  std::uint64_t own_distance = 0;
  for (const fs::path& file : samples.a) {
    const Raster other(read_file(file));
    if (!other.has_shape_of(first_a)) return;
    noise.mark_differences(first_a, other);
    own_distance = std::max(own_distance, total_distance(first_a, other));
  }

  std::optional<Raster> first_b;
  std::uint64_t least_distance = std::numeric_limits<std::uint64_t>::max();
  for (const fs::path& file : samples.b) {
    const Raster other(read_file(file));
    if (!other.has_shape_of(first_a)) continue;
    if (!first_b) first_b = other;
    noise.mark_differences(*first_b, other);
    least_distance = std::min(least_distance, total_distance(first_a, other));
  }

  std::size_t steady = 0;
  std::size_t changed = 0;
  for (std::size_t pixel = 0; first_b && pixel < first_a.size(); ++pixel) {
    if (noise.covers(pixel)) continue;
    ++steady;
    changed += first_a.distance(*first_b, pixel) != 0 ? 1 : 0;
  }
  const std::string_view unit = first_a.is_picture() ? "pixel" : "byte";
  comparison.sameness = Sameness::kDifferent;
  if (!first_b) {
    comparison.detail = "its size is another in B";
  } else if (changed != 0) {
    comparison.detail = fmt::format("it differs in {} where runs of one arm agree", count_of(changed, unit));
  } else if (own_distance != 0 && least_distance > kFarBeyondNoise * own_distance) {
    comparison.detail = fmt::format("B is {:.0f} times as far from A as A's own runs are",
                                    static_cast<double>(least_distance) / static_cast<double>(own_distance));
  } else {
    comparison.sameness = Sameness::kNoise;
    comparison.detail = fmt::format("it varies between runs of A too; the {}% of its {}s that are steady are the same",
                                    100 * steady / first_a.size(), unit);
  }
}

}  // namespace whittle::cli
