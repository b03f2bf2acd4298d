#include "cli/ab/figure.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/support/statistics.h"

namespace whittle::cli::ab {
namespace {

// The layer writes times to a tenth of a microsecond.
constexpr double kResolution = 1e-4;

// Of logarithms, since a busy machine multiplies times, and the question is one of ratios.
struct Moments {
  explicit Moments(const std::vector<double>& times) : count(static_cast<double>(times.size())) {
    for (const double time : times) mean += std::log(time + kResolution) / count;
    for (const double time : times) squares += std::pow(std::log(time + kResolution) - mean, 2);
  }

  double count;
  double mean = 0;
  double squares = 0;
};

// For 99%, two-sided: a report has a dozen figures, and at 95% every other one would claim a change that is not there.
double critical_t(std::size_t freedom) {
  constexpr std::array kFew = {63.66, 9.92, 5.84, 4.60, 4.03, 3.71, 3.50, 3.36, 3.25};
  return freedom <= kFew.size() ? kFew.at(freedom - 1) : 2.576 + 5.9 / static_cast<double>(freedom);
}

}  // namespace

std::optional<double> Figure::speedup() const {
  if (median(a) <= 0 || median(b) <= 0) return std::nullopt;
  return median(a) / median(b);
}

// Student's test, which holds up under unequal spreads as long as the arms have equally many runs.
std::string_view Figure::verdict() const {
  if (a.size() < 2 || b.size() < 2) return "unknown";
  const Moments of_a(a);
  const Moments of_b(b);
  const std::size_t freedom = a.size() + b.size() - 2;
  const double variance = (of_a.squares + of_b.squares) / static_cast<double>(freedom);
  const double margin = critical_t(freedom) * std::sqrt(variance / of_a.count + variance / of_b.count);
  const double gain = of_a.mean - of_b.mean;
  if (gain > margin && median(a) > median(b)) return "faster";
  if (-gain > margin && median(a) < median(b)) return "slower";
  return "noise";
}

double percentile(std::vector<double> values, double share) {
  const auto rank = static_cast<std::ptrdiff_t>(std::ceil(share * static_cast<double>(values.size())));
  const auto chosen = values.begin() + std::max<std::ptrdiff_t>(rank - 1, 0);
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

}  // namespace whittle::cli::ab
