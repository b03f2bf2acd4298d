#include "layer/interventions/replacements.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/shaders/input_fault.h"
#include "core/shaders/module_file.h"
#include "core/system/files.h"
#include "core/text/text.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::uint32_t>;

Words read_replacement(const fs::path& path, const Stage& stage) {
  std::string bytes = read_bytes(path, kMaxModuleFileBytes);
  try {
    return parse_module(std::move(bytes), (stage.original_words()[1] >> 8U) & 0xffU);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("it {}", error.what()));
  }
}

void check_replacement(const Device& device, Stage stage, const Words& words) {
  stage.shader = Shader::make(words.data(), words.size() * sizeof words[0], Shader::Storage::kBorrow);
  if (!stage.shader) throw std::runtime_error("it is shorter than a SPIR-V header");
  if (const Verdict verdict = judge_input(device.validator.rules(), stage); verdict.validity != Validity::kValid) {
    throw std::runtime_error(fmt::format("it is {}: {}", validity_name(verdict.validity), verdict.fault));
  }
  const Module module = stage.shader->analysis();
  const auto serves = [&](const EntryPoint& entry) {
    return entry.name == stage.entry_point && stage_name(entry.execution_model) == vulkan_stage_name(stage.kind);
  };
  if (std::ranges::none_of(module.entry_points(), serves)) {
    // A refused module's list may be incomplete.
    throw std::runtime_error(module.refusal().empty() ? "it lacks that entry point"
                                                      : "that entry point cannot be found: " + module.refusal());
  }
  for (const SpecConstant& declared : module.constants()) {
    const Constant* given = stage.find_constant(declared.id);
    if (!given || given->size == declared.size) continue;
    throw std::runtime_error(fmt::format("its constant {} takes {} bytes, but the program gives {}", declared.id,
                                         declared.size, given->size));
  }
}

}  // namespace

Replacements::Replacements(Device& device) : device_(device) {
  const std::string& folder = device.instance.settings.replace_dir;
  if (folder.empty()) return;
  if (std::error_code error; !fs::is_directory(folder, error)) {
    device.instance.log.write(LogLevel::kError, "bad-setting",
                              fmt::format("setting 'replace_dir': '{}' is not a folder", printable(folder)));
  }
  for (const fs::path& path : os::list_folder(folder)) {
    const std::string extension = lower_case(path.extension().string());
    // Text wins: in a folder of dumps, it is what was edited.
    if (extension == ".spvasm") files_[lower_case(path.stem().string())] = path;
    if (extension == ".spv") files_.try_emplace(lower_case(path.stem().string()), path);
  }
}

void Replacements::apply(Stage& stage) const {
  const auto found = files_.empty() ? files_.end() : files_.find(stage.hash());
  if (found == files_.end()) return;
  const std::string name = printable(found->second.string());
  try {
    Words words = read_replacement(found->second, stage);
    // A dump that was not edited.
    if (std::ranges::equal(words, stage.original_words())) return;
    if (stage.decided) throw std::runtime_error(stage.ruling.reason.text);
    check_replacement(device_, stage, words);
    stage.replace(std::move(words), because<Why::kReplaced>(name));
  } catch (const std::runtime_error& error) {
    Log& log = device_.instance.log;
    if (!log.first_time("bad-replacement", stage.shader->digest())) return;
    log.write(LogLevel::kError, "bad-replacement",
              fmt::format("{}: {} is not used, because {}", identify(stage), name, error.what()));
  }
}

}  // namespace whittle
