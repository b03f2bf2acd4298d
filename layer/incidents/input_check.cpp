// Validates the application's own code: always, or once something speaks against it.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "incidents/addons.h"
#include "incidents/input_fault.h"
#include "loader/device.h"
#include "routes/creation.h"

namespace whittle {
namespace {

// The optimizer refuses what is malformed, but also what is merely new to it or too large, and validating that would
// slow a healthy program down.
bool was_refused_as_malformed(const Stage& stage) {
  constexpr auto kInnocent = std::to_array<std::string_view>({"not understood", "unknown", "limit", "too "});
  const bool analysed = stage.cached || stage.times.analyse != Duration();
  const auto mentioned = [&](std::string_view word) { return stage.ruling.reason.find(word) != std::string::npos; };
  return stage.ruling.outcome == Outcome::kSkipped && analysed && std::ranges::none_of(kInnocent, mentioned);
}

class InputCheck final : public Addon {
 public:
  explicit InputCheck(Device& device)
      : device_(device),
        log_(device.instance.log),
        fails_(device.instance.settings.on_invalid_input == OnInvalidInput::kFail),
        always_(fails_ || device.instance.settings.validate_input == ValidateInput::kAlways) {}

  VkResult before_driver(Creation& creation) override {
    VkResult result = VK_SUCCESS;
    for (const Stage& stage : creation.stages) {
      if (!stage.shader || stage.ruling.outcome == Outcome::kReplaced) continue;
      const bool suspect = always_ || stage.rejected || was_refused_as_malformed(stage) ||
                           (!stage.rewritten() && stage.shader->has_broken_blocks());
      if (suspect && !passes(stage) && fails_) result = VK_ERROR_VALIDATION_FAILED_EXT;
    }
    return result;
  }

  void after_driver(Creation& creation, VkResult result) override {
    const bool out_of_memory = result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (always_ || result >= 0 || out_of_memory) return;
    for (const Stage& stage : creation.stages) {
      if (stage.shader && !stage.rewritten()) passes(stage);
    }
  }

 private:
  // Empty if it is valid. A later launch validates nothing again.
  std::string fault_of(const Stage& stage) {
    const std::array parts = {stage.content(), device_.validator.identity(), digest("input")};
    const Digest key = digest(std::as_bytes(std::span(parts)));
    if (const auto known = device_.instance.cache.find(key)) {
      return {reinterpret_cast<const char*>(known->data()), known->size()};
    }
    std::string fault = find_input_fault(device_.validator.rules(), stage).value_or("");
    device_.instance.cache.store(key, std::as_bytes(std::span(fault)));
    return fault;
  }

  bool passes(const Stage& stage) {
    const std::string fault = fault_of(stage);
    const char* id = fails_ ? "refused-input" : "invalid-input";
    if (fault.empty() || !log_.first_time(id, stage.shader->digest())) return fault.empty();
    log_.write(fails_ ? LogLevel::kError : LogLevel::kWarning, id,
               fmt::format("{}: the program's own SPIR-V is invalid, {}: {}", describe(stage),
                           fails_ ? "so the call fails" : "and the driver may hang or crash on it", fault));
    return false;
  }

  Device& device_;
  Log& log_;
  bool fails_;
  bool always_;
};

}  // namespace

std::unique_ptr<Addon> make_input_check(Device& device) {
  const bool matters = device.instance.log.wants(LogLevel::kWarning) ||
                       device.instance.settings.on_invalid_input == OnInvalidInput::kFail;
  return matters ? std::make_unique<InputCheck>(device) : nullptr;
}

}  // namespace whittle
