// Each way of installing, tried away from the build tree on the main job.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/compiler.h"
#include "support/lavapipe.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* kSample = BUILD_DIR "/bin/sample-compute";

class Installation : public testing::Test {
 protected:
  // Gives both streams.
  std::string run(const std::vector<std::string>& command, Environment environment = {}) {
    environment.merge(lavapipe_environment());
    environment.merge(Environment{{"XDG_CACHE_HOME", folder_ / "cache"}, {"XDG_STATE_HOME", folder_ / "state"}});
    const ProcessResult result = run_process(command, {.environment = environment, .directory = folder_.path()});
    EXPECT_EQ(result.status, 0) << command[0] << '\n' << result.out << result.err;
    return result.out + result.err;
  }

  fs::path install_and_move() {
    run({CMAKE, "--install", BUILD_DIR, "--prefix", folder_ / "first"});
    fs::rename(folder_ / "first", folder_ / "moved here");
    return folder_ / "moved here";
  }

  fs::path make_package(const std::string& generator, const std::string& extension) {
    run({CPACK, "--config", std::string(BUILD_DIR) + "/CPackConfig.cmake", "-G", generator, "-B",
         folder_ / "packages"});
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / "packages")) {
      if (entry.path().extension() == extension) return entry;
    }
    return {};
  }

  static void expect_notices(const fs::path& prefix) {
    const fs::path notices = prefix / "share/doc/whittle/notices";
    for (const auto& [library, holder] : {std::pair("SPIRV-Tools", "Khronos"),
                                          {"SPIRV-Headers", "Khronos"},
                                          {"Vulkan-Headers", "Khronos"},
                                          {"Vulkan-Utility-Libraries", "LunarG"},
                                          {"CLI11", "Cincinnati"},
                                          {"fmt", "Zverovich"},
                                          {"nlohmann-json", "Lohmann"},
                                          {"RapidJSON", "Milo Yip"},
                                          {"xxHash", "Collet"},
                                          {"GCC-runtime", "Runtime Library Exception"}}) {
      EXPECT_THAT(read_file(notices / (std::string(library) + ".txt")), HasSubstr(holder));
    }
    EXPECT_THAT(read_file(notices / "common-licenses/Apache-2.0"), HasSubstr("TERMS AND CONDITIONS"));
  }

  void expect_layer_works(const fs::path& prefix) {
    const std::string library = "Insert instance layer \"VK_LAYER_WHITTLE_optimizer\" (" + prefix.string();
    EXPECT_THAT(
        run({prefix / "bin/whittle", "run", "--set", "rewrite=always", kSample}, {{"VK_LOADER_DEBUG", "layer"}}),
        testing::AllOf(HasSubstr(library), testing::ContainsRegex("stages: [0-9]+ optimized")));

    for (const auto& [name, value] :
         {std::pair("WHITTLE", "1"), {"VK_INSTANCE_LAYERS", "VK_LAYER_WHITTLE_optimizer"}}) {
      run({kSample}, {{name, value},
                      {"XDG_DATA_DIRS", prefix / "share"},
                      {"VK_WHITTLE_REWRITE", "always"},
                      {"VK_WHITTLE_REPORT", folder_ / name}});
      EXPECT_THAT(read_file(folder_ / name), HasSubstr(R"("outcome":"optimized")"));
    }
  }

  TempDir folder_;
};

TEST_F(Installation, WorksAfterBeingMoved) { expect_layer_works(install_and_move()); }

TEST_F(Installation, TheTarballWorks) {
  fs::create_directory(folder_ / "unpacked");
  run({"tar", "-xf", make_package("TGZ", ".gz"), "--strip-components=1", "-C", "unpacked"});
  expect_layer_works(folder_ / "unpacked");
  expect_notices(folder_ / "unpacked");
}

TEST_F(Installation, TheDebianPackageWorks) {
  if (!fs::exists("/usr/bin/dpkg-shlibdeps")) GTEST_SKIP() << "a Debian package needs dpkg-dev";
  const fs::path package = make_package("DEB", ".deb");
  EXPECT_THAT(run({"dpkg-deb", "--field", package, "Depends"}), HasSubstr("libc6"));
  run({"dpkg-deb", "--extract", package, "unpacked"});
  expect_layer_works(folder_ / "unpacked/usr");
  expect_notices(folder_ / "unpacked/usr");
}

TEST_F(Installation, AnEngineFindsTheOptimizerAlone) {
  fs::copy(SOURCE_DIR "/samples/embed", folder_ / "engine");
  run({CMAKE, "-S", "engine", "-B", "out", "-G", GENERATOR, "-DCMAKE_PREFIX_PATH=" + install_and_move().string()});
  run({CMAKE, "--build", "out"});
  write_words(folder_ / "in.spv", compile_glsl("layout(constant_id = 3) const uint n = 1;"
                                               "layout(binding = 0) buffer Data { uint word; };"
                                               "void main() { word = n * 2; }"));
  run({folder_ / "out/embed", "in.spv", "out.spv", "3", "21"});
  EXPECT_EQ(gpu::run_compute(lavapipe(), gpu::read_spirv(folder_ / "out.spv"), gpu::Words(1)), gpu::Words{42});
}

}  // namespace
}  // namespace whittle::test
