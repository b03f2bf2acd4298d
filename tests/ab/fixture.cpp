#include "ab/fixture.h"

#include <png.h>

#include <sstream>

namespace whittle::test {

namespace fs = std::filesystem;

std::vector<json> measurements(const fs::path& folder, const std::string& kind) {
  std::vector<json> records;
  std::istringstream lines(read_file(folder / "measurements.jsonl"));
  for (std::string line; std::getline(lines, line);) {
    if (json record = json::parse(line); record["kind"] == kind) records.push_back(std::move(record));
  }
  return records;
}

json stage_record(const std::string& pipeline, double milliseconds, std::size_t call) {
  return {{"version", 1},
          {"shader", "5f0c2a7be1d94c30"},
          {"variant", pipeline},
          {"pipeline", pipeline},
          {"stage", "compute"},
          {"route", "compute"},
          {"outcome", "optimized"},
          {"bytes_in", 400},
          {"bytes_out", 100},
          {"call", call},
          {"time_us", {{"driver", milliseconds * 1000}}}};
}

Environment amd_compiler_environment() {
  for (const auto& entry : fs::directory_iterator("/usr/share/vulkan/icd.d")) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("radeon_icd.") || name == "radeon_icd.i686.json") continue;
    return {{"VK_ICD_FILENAMES", entry.path()}, {"RADV_FORCE_FAMILY", "vangogh"}};
  }
  return {};
}

ProcessResult AbTest::ab(Names arguments, const Names& command, Environment extra) const {
  arguments.insert(arguments.begin(), {"ab", "--out", "out"});
  arguments.emplace_back("--");
  arguments.insert(arguments.end(), command.begin(), command.end());
  return whittle(arguments, std::move(extra));
}

ProcessResult AbTest::ab_script(const Names& arguments, const std::string& script) const {
  const std::string prelude = R"sh(
    [ "$VK_WHITTLE_REWRITE" = never ] && arm=a || arm=b
    echo $arm >>launches
    n=$(wc -l <launches) call=0
    made() {
      call=$((call + 1))
      printf '{"version":1,"pipeline":"%s","outcome":"optimized","call":%d,"time_us":{"layer":500,"driver":%d}}\n' \
        "$1" $call $(($2 * 1000 - 500)) >>"${WHITTLE_RUN_REPORT:-/dev/null}"
    }
  )sh";
  fs::remove(folder_ / "launches");
  write_file(folder_ / "program", prelude + (script.find("made ") == std::string::npos ? "made p 1\n" : "") + script);
  return ab(arguments, {"sh", "program"});
}

json AbTest::output(const std::string& name) const {
  const json all = summary();
  for (const json& found : all["outputs"]) {
    if (found["name"] == name) return found;
  }
  ADD_FAILURE() << name << " was not compared";
  return json::object();
}

std::vector<std::size_t> AbTest::magenta_pixels(const json& compared) const {
  png_image image{.version = PNG_IMAGE_VERSION};
  EXPECT_NE(
      png_image_begin_read_from_file(&image, (folder_ / "out" / compared.at("difference").get<std::string>()).c_str()),
      0);
  image.format = PNG_FORMAT_RGB;
  std::vector<std::array<png_byte, 3>> pixels(std::size_t{image.width} * image.height);
  EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  std::vector<std::size_t> positions;
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    if (pixels[at][2] > pixels[at][1]) positions.push_back(at);
  }
  return positions;
}

ProcessResult AbTest::bisect(Environment extra) const {
  return run_process({"sh", "-c", summary()["bisect"]}, options(std::move(extra)));
}

}  // namespace whittle::test
