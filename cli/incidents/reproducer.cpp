#include "cli/incidents/reproducer.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/support/files.h"
#include "cli/support/messages.h"
#include "core/system/os.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

void set_code(IncidentStage& entry, std::span<const std::uint32_t> words) {
  entry.stage.shader = Shader::make(words.data(), words.size_bytes(), Shader::Storage::kCopy);
  entry.shader = entry.stage.hash();
  entry.stage.ruling = {};
  entry.original_verdict = entry.rewritten_verdict = std::nullopt;
}

std::string version_text(std::uint32_t version) {
  return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                     VK_API_VERSION_PATCH(version));
}

std::string_view conclusion(const std::set<Validity>& validities) {
  if (validities.contains(Validity::kInvalid)) {
    return "Vulkan lets a driver do anything with invalid code, so tell whoever made the shader first.";
  }
  if (validities.contains(Validity::kNotChecked)) {
    return "Some of this code is newer than the validator. Check it with a current spirv-val before you blame the "
           "driver.";
  }
  return "The validator accepts all of this code.";
}

std::string readme(const Incident& incident, const std::string& fate) {
  const Json device = Json::parse(incident.json).at("device");
  std::string stages;
  std::set<Validity> validities;
  for (const IncidentStage& entry : incident.stages) {
    if (!entry.original_verdict) continue;
    const Verdict& verdict = *entry.original_verdict;
    stages += fmt::format("{}\n  {}, {} bytes, {}{}\n", entry.title(), entry.original_file(),
                          entry.stage.original_words().size_bytes(), validity_name(verdict.validity),
                          verdict.fault.empty() ? "" : ": " + verdict.fault);
    validities.insert(verdict.validity);
  }
  const std::uint32_t driver = incident.driver_version;
  return printable_lines(fmt::format(
      R"({} {}

Device:         {} (vendor and device {})
Driver version: {:#x} ({}, if it is numbered as Vulkan is)
Vulkan:         {}
Validator:      SPIRV-Tools {}, {}

{}
{}

Each .spvasm file is the text of the .spv file beside it. incident.json has the device's extensions and features, and
the create infos with their layouts and specialization constants, under Vulkan's own names. Members that are zero or
null are left out.

To repeat the call: whittle replay FOLDER
Under a debugger:   gdb --args whittle replay --here FOLDER
)",
      incident.command(), fate, incident.device_name, incident.setup.gpu, driver, version_text(driver),
      version_text(device.at("api_version")), spvSoftwareVersionString(),
      spvTargetEnvDescription(incident.rules.environment), stages, conclusion(validities)));
}

}  // namespace

Incident with_code(Incident incident, bool rewritten) {
  for (IncidentStage& entry : incident.stages) {
    set_code(entry, rewritten ? entry.stage.driver_words() : entry.stage.original_words());
  }
  return incident;
}

Incident with_shader(Incident incident, const std::string& shader, const Words& words) {
  for (IncidentStage& entry : incident.stages) {
    if (entry.shader == shader) set_code(entry, words);
  }
  return incident;
}

std::size_t separable_infos(const Incident& incident) {
  const Json infos = Json::parse(incident.json).at("create_infos");
  const auto is_linked = [](const Json& info) {
    return (info.value("flags", 0U) & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT) != 0;
  };
  return incident.route == "shader-object" && std::ranges::any_of(infos, is_linked) ? 0 : infos.size();
}

Incident with_infos(Incident incident, const std::set<std::size_t>& kept) {
  Json description = Json::parse(incident.json);
  Json infos = Json::array();
  for (const std::size_t index : kept) infos.push_back(description.at("create_infos").at(index));
  const std::string text = infos.dump();
  std::erase_if(incident.stages,
                [&](const IncidentStage& entry) { return text.find(entry.variant) == std::string::npos; });
  description["create_infos"] = std::move(infos);
  incident.json = description.dump();
  return incident;
}

void write_reproducer(Incident incident, const std::string& fate, const fs::path& folder) {
  incident.judge(SIZE_MAX);
  if (!incident.save(folder)) fail("cannot write to {}", folder.string());
  write_file(folder / "README.txt", readme(incident, fate));
  std::set<fs::path> current;
  for (const IncidentStage& entry : incident.stages) {
    const fs::path binary = folder / entry.original_file();
    const fs::path text = fs::path(binary).replace_extension(".spvasm");
    if (const auto assembly = disassemble(entry.stage.original_words())) write_file(text, *assembly);
    current.insert({binary, text});
  }
  for (const fs::path& path : os::list_folder(folder)) {
    if (path.stem().extension() == ".original" && !current.contains(path)) fs::remove(path);
  }
}

}  // namespace whittle::cli
