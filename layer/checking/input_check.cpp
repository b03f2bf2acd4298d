// Validates the application's own code: always, or once something speaks against it.
#include "layer/checking/input_check.h"

#include <fmt/format.h>

#include <array>

#include "core/shaders/input_fault.h"
#include "layer/device/creation.h"
#include "layer/device/device.h"

namespace whittle {
namespace {

// The optimizer also refuses what is merely new to it or too large, and validating that would slow a healthy program.
bool was_refused_as_faulty(const Stage& stage) {
  const Why why = stage.ruling.reason.why;
  return why == Why::kSeemsInvalid || why == Why::kNoEntryPoint || why == Why::kConstantSize;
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
      const bool suspect = always_ || stage.rejected || was_refused_as_faulty(stage) ||
                           (!stage.rewritten() && stage.shader->has_broken_blocks());
      if (suspect && check(stage) == Validity::kInvalid && fails_) result = VK_ERROR_VALIDATION_FAILED_EXT;
    }
    return result;
  }

  void after_driver(Creation& creation, VkResult result) override {
    const bool out_of_memory = result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (always_ || result >= 0 || out_of_memory) return;
    for (const Stage& stage : creation.stages) {
      if (stage.shader && !stage.rewritten()) check(stage);
    }
  }

 private:
  // A later launch validates nothing again: the cache holds a byte for the validity, and then the fault.
  Verdict verdict_on(const Stage& stage) {
    const std::array parts = {stage.content(), device_.validator.identity(), digest("input")};
    const Digest key = digest(std::as_bytes(std::span(parts)));
    if (const auto known = device_.instance.cache.find(key); known && !known->empty()) {
      return {.validity = static_cast<Validity>(known->front()),
              .fault = std::string(reinterpret_cast<const char*>(known->data()) + 1, known->size() - 1)};
    }
    Verdict verdict = judge_input(device_.validator.rules(), stage);
    const std::string record = static_cast<char>(verdict.validity) + verdict.fault;
    device_.instance.cache.store(key, std::as_bytes(std::span(record)));
    return verdict;
  }

  // Logs what there is to say of the stage, once for each shader.
  Validity check(const Stage& stage) {
    const Verdict verdict = verdict_on(stage);
    if (verdict.validity == Validity::kInvalid) {
      say_once(fails_ ? LogLevel::kError : LogLevel::kWarning, fails_ ? "refused-input" : "invalid-input", stage,
               fmt::format("invalid, {}: {}", fails_ ? "so the call fails" : "and the driver may hang or crash on it",
                           verdict.fault));
    } else if (verdict.validity == Validity::kNotChecked) {
      // Whoever asked for every stage to be checked must not take silence for a pass.
      say_once(always_ ? LogLevel::kWarning : LogLevel::kInfo, "unchecked-input", stage,
               "not checked: " + verdict.fault);
    }
    return verdict.validity;
  }

  void say_once(LogLevel level, const char* id, const Stage& stage, std::string_view finding) {
    if (!log_.wants(level) || !log_.first_time(id, stage.shader->digest())) return;
    log_.write(level, id, fmt::format("{}: the program's own SPIR-V is {}", describe(stage), finding));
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
