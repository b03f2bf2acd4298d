// The shaders that the setting `only` or `skip` names.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/shaders/stage.h"
#include "layer/device/instance.h"

namespace whittle {

class Selection {
 public:
  // Logs a file that cannot be used, and each item that can match nothing, under the setting's key.
  Selection(std::span<const std::string> items, std::string_view key, Instance& instance);

  // Any thread may ask.
  [[nodiscard]] bool matches(const Stage& stage);

  // Whether a debug name was mistyped shows only once the program is done with its device.
  void log_unmatched() const;

 private:
  // Whatever else it is, it may be a debug name.
  struct Item {
    std::string text;
    bool is_only_name = false;
    std::atomic<bool> needs_no_mention = false;
  };

  void add_file(const std::string& path);
  void add(std::string_view text);
  void complain(LogLevel level, std::string_view text) const;

  std::string_view key_;
  Instance& instance_;
  std::deque<Item> items_;
  // In lower case. A bisection names thousands of hashes, so plain words are looked up.
  std::multimap<std::string, Item*, std::less<>> words_;
  std::vector<std::pair<std::string, Item*>> wildcards_;
  std::atomic<bool> was_asked_ = false;
};

}  // namespace whittle
