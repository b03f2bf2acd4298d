// Messages, to standard error or a file, and to the application's debug messengers. Any thread may write.
#pragma once

#include <vulkan/vulkan.h>

#include <mutex>
#include <string_view>
#include <vector>

#include "core/settings/settings.h"
#include "core/system/os.h"
#include "core/text/hash.h"
#include "layer/support/guarded.h"
#include "layer/support/hash_set.h"

namespace whittle {

class Log {
 public:
  void open(const Settings& settings);

  [[nodiscard]] bool wants(LogLevel level) const { return level <= level_; }
  // `id` names the kind of message. The text may have several lines, and is made printable here.
  // Vulkan lets a messenger be called only on a thread that is inside one of the application's own calls.
  void write(LogLevel level, const char* id, std::string_view text);
  // For Whittle's own threads: the same, without the messengers.
  void write_from_own_thread(LogLevel level, std::string_view text) const;
  // Says what was thrown, and what follows from it.
  void write_failure(const std::exception_ptr& failure, std::string_view consequence) noexcept;
  // Gives whether the work ran to its end, and logs why if not.
  template <class Work>
  bool guard(std::string_view consequence, const Work& work) noexcept {
    const std::exception_ptr failure = failure_of(work);
    if (failure) write_failure(failure, consequence);
    return !failure;
  }
  // True the first time that it is asked about this kind of message for this shader.
  bool first_time(std::string_view id, const Digest& shader);

  void add_messenger(VkDebugUtilsMessengerEXT handle, const VkDebugUtilsMessengerCreateInfoEXT& info);
  void remove_messenger(VkDebugUtilsMessengerEXT handle);

 private:
  struct Messenger {
    VkDebugUtilsMessengerEXT handle;
    VkDebugUtilsMessengerCreateInfoEXT info;
  };

  LogLevel level_ = LogLevel::kWarning;
  os::File file_;
  HashSet said_;
  std::mutex mutex_;
  std::vector<Messenger> messengers_;
};

}  // namespace whittle
