#include "layer/diagnostics/log.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "core/text/text.h"

namespace whittle {
namespace {

struct Severity {
  std::string_view name;
  VkDebugUtilsMessageSeverityFlagBitsEXT bit;
};

// Indexed by LogLevel, less one.
constexpr std::array<Severity, 3> kSeverities = {{{"error", VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT},
                                                  {"warning", VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT},
                                                  {"info", VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT}}};

const Severity& severity_of(LogLevel level) { return kSeverities.at(static_cast<std::size_t>(level) - 1); }

// Later lines are indented, so that no text from a shader can pose as a message.
std::string format_message(LogLevel level, std::string_view text) {
  std::string message = fmt::format("whittle: {}: ", severity_of(level).name);
  const char* separator = "";
  for (const std::string_view line : split(text, '\n')) message += std::exchange(separator, "\n  ") + printable(line);
  return message;
}

}  // namespace

void Log::open(const Settings& settings) {
  level_ = settings.log_level;
  if (settings.log_file.empty()) return;
  file_ = os::File(settings.log_file, os::File::Mode::kAppend);
  if (file_) return;
  write(LogLevel::kError, "bad-setting",
        fmt::format("setting 'log_file': cannot write to '{}': {}", printable(settings.log_file), file_.error()));
}

void Log::write_from_own_thread(LogLevel level, std::string_view text) const {
  if (!wants(level)) return;
  const std::string line = format_message(level, text) + '\n';
  if (!file_ || !file_.append(line)) os::write_to_standard_error(line);
}

void Log::write(LogLevel level, const char* id, std::string_view text) {
  if (!wants(level)) return;
  write_from_own_thread(level, text);

  // A callback may take the application's locks, so none of Whittle's is held. Vulkan forbids destroying a messenger
  // during another call.
  const std::vector<Messenger> messengers = [&] {
    const std::lock_guard lock(mutex_);
    return messengers_;
  }();
  if (messengers.empty()) return;
  const std::string message = format_message(level, text);
  const VkDebugUtilsMessengerCallbackDataEXT data{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
                                                  .pMessageIdName = id,
                                                  .pMessage = message.c_str()};
  constexpr VkDebugUtilsMessageTypeFlagsEXT kType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;
  const VkDebugUtilsMessageSeverityFlagBitsEXT severity = severity_of(level).bit;
  for (const auto& [handle, info] : messengers) {
    if ((info.messageSeverity & severity) && (info.messageType & kType)) {
      info.pfnUserCallback(severity, kType, &data, info.pUserData);
    }
  }
}

void Log::write_failure(const std::exception_ptr& failure, std::string_view consequence) noexcept {
  guarded([&] {
    try {
      std::rethrow_exception(failure);
    } catch (const std::bad_alloc&) {
      write(LogLevel::kWarning, "out-of-memory", fmt::format("out of memory: {}", consequence));
    } catch (const std::exception& error) {
      write(LogLevel::kError, "internal-error", fmt::format("Whittle failed ({}): {}", error.what(), consequence));
    }
  });
}

bool Log::first_time(std::string_view id, const Digest& shader) { return said_.insert(digest(id).high ^ shader.high); }

void Log::add_messenger(VkDebugUtilsMessengerEXT handle, const VkDebugUtilsMessengerCreateInfoEXT& info) {
  const std::lock_guard lock(mutex_);
  messengers_.push_back({handle, info});
}

void Log::remove_messenger(VkDebugUtilsMessengerEXT handle) {
  const std::lock_guard lock(mutex_);
  std::erase_if(messengers_, [&](const Messenger& messenger) { return messenger.handle == handle; });
}

}  // namespace whittle
