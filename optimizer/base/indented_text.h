#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

namespace whittle::optimizer {

class IndentedText {
 public:
  void add_line(std::size_t depth, std::string_view line) {
    text_.append(2 * std::min(depth, kMaxDepth), ' ').append(line) += '\n';
  }
  std::string take() { return std::move(text_); }

 private:
  static constexpr std::size_t kMaxDepth = 40;

  std::string text_;
};

}  // namespace whittle::optimizer
