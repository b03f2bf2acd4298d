// The settings through which a user chooses, replaces and saves shaders.
#include "layer/interventions/interventions.h"

#include <fmt/format.h>

#include "core/formats/dump_names.h"
#include "core/formats/stage_json.h"
#include "core/text/text.h"
#include "layer/device/creation.h"
#include "layer/interventions/replacements.h"
#include "layer/interventions/selection.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

bool dump(const fs::path& folder, const Stage& stage) {
  const std::string variant = hash_text(stage.variant());
  const fs::path original = folder / original_file(stage.hash());
  const fs::path rewritten = folder / rewritten_file(stage.hash(), variant);
  JsonWriter record;
  record.begin_object();
  record.member("version", kDumpVersion);
  write_stage_members(record, stage);
  record.end_object();
  record.end_line();
  const std::string_view text = record.text();

  std::error_code error;
  // What an earlier run, with other settings, gave the driver.
  if (!stage.rewritten()) fs::remove(rewritten, error);
  // A file under the original's name is either that, or the user's edit of it.
  return (fs::exists(original, error) || os::write_file(original, std::as_bytes(stage.original_words()))) &&
         (!stage.rewritten() || os::write_file(rewritten, std::as_bytes(stage.driver_words()))) &&
         os::write_file(folder / stage_file(stage.hash(), variant), std::as_bytes(std::span(text)));
}

class Interventions final : public Addon {
 public:
  explicit Interventions(Device& device)
      : settings_(device.instance.settings),
        log_(device.instance.log),
        only_(settings_.only, "only", device.instance),
        skip_(settings_.skip, "skip", device.instance),
        replacements_(device) {}

  ~Interventions() override {
    guarded([&] {
      only_.log_unmatched();
      skip_.log_unmatched();
    });
  }

  void before_rewrite(Creation& /*creation*/, Stage& stage) override {
    // Asked of every stage, so that it knows which of its items match any.
    const bool skipped = skip_.matches(stage);
    if (!settings_.only.empty() && !only_.matches(stage)) return stage.skip(because<Why::kNotInOnly>());
    if (skipped) return stage.skip(because<Why::kInSkip>());
    stage.disabled |= settings_.disable;
    replacements_.apply(stage);
  }

  // Not afterwards, as the driver may never return.
  VkResult before_driver(Creation& creation) override {
    if (settings_.dump_dir.empty()) return VK_SUCCESS;
    for (const Stage& stage : creation.stages) {
      if (!stage.shader || dump(settings_.dump_dir, stage) || !log_.first_time("dump-failed", {})) continue;
      log_.write(LogLevel::kError, "dump-failed",
                 fmt::format("setting 'dump_dir': cannot write to '{}'", printable(settings_.dump_dir)));
    }
    return VK_SUCCESS;
  }

 private:
  const Settings& settings_;
  Log& log_;
  Selection only_;
  Selection skip_;
  Replacements replacements_;
};

}  // namespace

std::unique_ptr<Addon> make_interventions(Device& device) {
  const Settings& settings = device.instance.settings;
  const bool unused = settings.only.empty() && settings.skip.empty() && settings.disable == 0 &&
                      settings.dump_dir.empty() && settings.replace_dir.empty();
  return unused ? nullptr : std::make_unique<Interventions>(device);
}

}  // namespace whittle
