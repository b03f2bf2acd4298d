#include "cli/outputs/sameness.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "cli/outputs/noise.h"
#include "cli/support/files.h"
#include "core/text/hash.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

// Equal for equal content, however a picture is encoded; nothing for a missing file.
class Fingerprints {
 public:
  std::vector<std::optional<Digest>> of(const std::vector<fs::path>& files) {
    std::vector<std::optional<Digest>> prints;
    prints.reserve(files.size());
    for (const fs::path& file : files)
      prints.push_back(fs::exists(file) ? std::optional(of(read_file(file))) : std::nullopt);
    return prints;
  }

 private:
  Digest of(std::string bytes) {
    const auto [known, is_new] = by_bytes_.try_emplace(digest(bytes));
    if (is_new) {
      const Raster raster(std::move(bytes));
      known->second = digest(std::as_bytes(std::span(raster.data)), raster.width << 16U | raster.largest);
    }
    return known->second;
  }

  std::map<Digest, Digest> by_bytes_;
};

bool is_text(const Raster& raster) { return !raster.is_picture() && raster.data.find('\0') == std::string::npos; }

// The line around an offset, cut to what fits in a message.
std::string excerpt(std::string_view text, std::size_t offset) {
  constexpr std::size_t kReach = 60;
  if (offset == text.size() && (text.empty() || text.back() == '\n')) return "nothing";
  const std::size_t start = std::max(text.substr(0, offset).rfind('\n') + 1, offset - std::min(offset, kReach));
  return fmt::format("'{}'", text.substr(start, std::min(text.find('\n', offset), offset + kReach) - start));
}

std::string describe_difference(const Raster& a, const Raster& b) {
  if (a.is_picture() && a.has_shape_of(b)) {
    std::size_t pixels = 0;
    unsigned most = 0;
    for (std::size_t pixel = 0; pixel < a.size(); ++pixel) {
      const unsigned distance = a.distance(b, pixel);
      pixels += distance != 0 ? 1 : 0;
      most = std::max(most, distance);
    }
    return fmt::format("{} of {} pixels ({:.3g}%), by up to {} of {}", pixels, a.size(),
                       100.0 * static_cast<double>(pixels) / static_cast<double>(a.size()), most, a.largest);
  }
  if (a.is_picture() && b.is_picture()) {
    return fmt::format("{}x{} pixels of {} levels in A, {}x{} of {} in B", a.width, a.height, a.largest + 1, b.width,
                       b.height, b.largest + 1);
  }
  if (a.is_picture() || b.is_picture()) return "only one of them is a picture";
  const auto first = std::ranges::mismatch(a.data, b.data).in1;
  const auto offset = static_cast<std::size_t>(first - a.data.begin());
  if (!is_text(a) || !is_text(b)) {
    return fmt::format("from offset {}, of {} bytes in A and {} in B", offset, a.size(), b.size());
  }
  return fmt::format("line {} is {} in A and {} in B", std::count(a.data.begin(), first, '\n') + 1,
                     excerpt(a.data, offset), excerpt(b.data, offset));
}

std::string describe_difference(Output::Kind kind, const fs::path& a, const fs::path& b) {
  if (!fs::exists(a)) return "only B writes it";
  if (!fs::exists(b)) return "B does not write it";
  if (kind == Output::Kind::kEnding) return fmt::format("A {}, and B {}", read_file(a), read_file(b));
  return describe_difference(Raster(read_file(a)), Raster(read_file(b)));
}

// A faint grey copy of A. A pixel that differs is magenta, brighter the more it does, or amber amid noise.
std::string difference_picture(const Raster& a, const Raster& b, const NoiseMap& noise) {
  using Colour = std::array<unsigned, 3>;
  std::string rgb = a.rgb();
  for (std::size_t pixel = 0; pixel < a.size(); ++pixel) {
    const std::span<char> out = std::span(rgb).subspan(pixel * 3, 3);
    unsigned grey = 0;
    for (const char value : out) grey += static_cast<unsigned char>(value) / 12U;
    Colour colour = {grey, grey, grey};
    if (const unsigned distance = a.distance(b, pixel)) {
      const unsigned level = std::min(176 + 316 * distance / a.largest, 255U);
      colour = noise.covers(pixel) ? Colour{level, level * 2 / 3, 0} : Colour{level, 0, level};
    }
    std::ranges::transform(colour, out.begin(), [](unsigned value) { return static_cast<char>(value); });
  }
  return encode_png(a.width, a.height, rgb);
}

void add_pictures(const Raster& a, const Raster& b, const NoiseMap& noise, Comparison& comparison) {
  if (!a.is_picture() || !b.is_picture()) return;
  comparison.picture_a = encode_png(a.width, a.height, a.rgb());
  if (a != b) comparison.picture_b = encode_png(b.width, b.height, b.rgb());
  if (a.has_shape_of(b)) comparison.difference = difference_picture(a, b, noise);
}

Samples without_missing(Samples samples) {
  for (auto* files : {&samples.a, &samples.b})
    std::erase_if(*files, [](const fs::path& file) { return !fs::exists(file); });
  return samples;
}

}  // namespace

Comparison compare(const Samples& samples, bool with_pictures) {
  Fingerprints fingerprints;
  const auto a = fingerprints.of(samples.a);
  const auto b = fingerprints.of(samples.b);
  const auto is_new = [&](const auto& print) { return std::ranges::count(a, print) == 0; };
  const auto new_in_b = static_cast<std::size_t>(std::ranges::count_if(b, is_new));
  const fs::path& shown_b = samples.b[new_in_b == 0 ? 0 : std::ranges::find_if(b, is_new) - b.begin()];
  const Samples present = without_missing(samples);
  const Raster first_a(present.a.empty() ? "" : read_file(present.a.front()));
  NoiseMap noise(first_a);

  Comparison comparison{.a_is_steady = std::ranges::count(a, a.front()) == std::ssize(a)};
  if (comparison.a_is_steady && new_in_b == 0) {
    if (samples.kind == Output::Kind::kEnding) comparison.detail = first_a.data;
    if (first_a.is_picture()) comparison.detail = fmt::format("all {}x{} pixels", first_a.width, first_a.height);
  } else if (comparison.a_is_steady) {
    comparison.sameness = Sameness::kDifferent;
    comparison.beyond_doubt = new_in_b == b.size() && a.size() > 1;
    comparison.detail = describe_difference(samples.kind, samples.a.front(), shown_b);
    if (new_in_b < b.size()) comparison.detail += fmt::format(", in {} of B's {} runs", new_in_b, b.size());
  } else if (new_in_b < b.size()) {
    comparison.sameness = Sameness::kNoise;
    comparison.detail = "it varies between runs of A too, and B gives one of A's versions";
  } else if (samples.kind == Output::Kind::kEnding || present.b.empty()) {
    comparison.sameness = Sameness::kDifferent;
    comparison.detail = describe_difference(samples.kind, present.a.front(), shown_b);
  } else if (is_text(first_a)) {
    judge_noisy_text(present, comparison);
  } else {
    judge_noisy_raster(present, noise, comparison);
  }
  if (with_pictures && first_a.is_picture() && fs::exists(shown_b)) {
    add_pictures(first_a, Raster(read_file(shown_b)), noise, comparison);
  }
  return comparison;
}

}  // namespace whittle::cli
