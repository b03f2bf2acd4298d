#include "fixture.h"

#include <thread>

#include "core/system/os.h"
#include "core/text/hash.h"

namespace whittle::test {

IncidentTest::IncidentTest() {
  set_environment({{"VK_ICD_FILENAMES", MARKED_DRIVER}});
  if (on_new_vulkan()) set_environment({{kRealDriverVariable, new_vulkan_prefix() / "lib/libvulkan_lvp.so"}});
  set("log_file", std::nullopt);
  sum_hash = write_shader("sum.spv", "mode + 1");
  write_words(home / "vertex.spv", full_screen_vertex_shader());
}

std::string IncidentTest::write_shader(const std::string& file, const std::string& expression, Stage stage) {
  const bool fragment = stage == Stage::kFragment;
  const Words code = compile_glsl(
      "layout(constant_id = 0) const uint mode = 0; layout(binding = 0) buffer Data { uint data[]; };\n"
      "uint busy(uint x) { for (uint i = 0; i < data[2]; ++i) x = x > 9 ? x / 3 + data[i] : x * 5; return x; }\n" +
          std::string(fragment ? "layout(location = 0) out vec4 colour; void main() { colour = vec4(1);"
                               : "void main() {") +
          "data[1] = busy(data[1]); if (data[3] > 4) data[2] = busy(7); data[0] = " + expression + "; }",
      stage);
  write_words(home / file, code);
  return shader_hash(code);
}

std::string IncidentTest::folded(std::uint32_t mark, const std::string& file) {
  return file + "=" + std::to_string(mark - 1);
}

Arguments IncidentTest::program(Arguments arguments) {
  arguments.insert(arguments.begin(), PROGRAM);
  return arguments;
}

ProcessResult IncidentTest::whittle(Arguments arguments, const Arguments& command) const {
  arguments.insert(arguments.begin(), WHITTLE_BIN "/whittle");
  if (!command.empty()) arguments.emplace_back("--");
  arguments.insert(arguments.end(), command.begin(), command.end());
  return run_process(arguments, here());
}

void IncidentTest::await(const Process& process, const std::string& text) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (process.err().find(text) == std::string::npos) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("no '" + text + "' in: " + process.err());
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void IncidentTest::expect_quarantine(std::uint32_t mark) const {
  const ProcessResult next = launch({"compute", folded(mark)});
  EXPECT_EQ(next.out, printed(mark)) << next.err;
  EXPECT_THAT(next.err,
              AllOf(HasSubstr(sum_hash), HasSubstr("the driver gets the original, because it is in quarantine")));
}

std::vector<fs::path> IncidentTest::incidents() const { return os::list_folder(state() / "incidents"); }

std::string IncidentTest::description() const {
  EXPECT_THAT(incidents(), SizeIs(1));
  std::string text = read_file(incidents().at(0) / "incident.json");
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  return text;
}

}  // namespace whittle::test
