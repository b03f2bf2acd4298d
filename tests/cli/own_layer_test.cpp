// `whittle run` loads the layer that belongs to it, on old loaders and new, or says why it could not.
#include "core/text/names.h"
#include "fixture.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;

// The parameter is the folder of the loader to use, or empty for the system's.
class OwnLayer : public CommandLine, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (!GetParam().empty() && !fs::exists(GetParam()))
      GTEST_SKIP() << "needs conda-forge's Vulkan in build/new-vulkan";
  }

  [[nodiscard]] std::string run(std::vector<std::string> command, Environment environment = {}) const {
    command.insert(command.begin(), {"run", "--set", "rewrite=always", "--"});
    if (!GetParam().empty()) command.insert(command.begin() + 4, {"env", "LD_LIBRARY_PATH=" + GetParam()});
    environment.insert({{"VK_LOADER_DEBUG", "layer"}, {"XDG_DATA_HOME", home_ / "data"}});
    return whittle(command, environment).err;
  }

  // Gives its share folder.
  [[nodiscard]] fs::path install_copy(const std::string& name) const {
    fs::create_directories(home_ / name / "share");
    fs::copy(build_ / "lib", home_ / name / "lib");
    fs::copy(build_ / "share/vulkan", home_ / name / "share/vulkan", fs::copy_options::recursive);
    return home_ / name / "share";
  }

  // The loader names them from the driver up.
  static std::string inserted(const std::string& layer) { return "Insert instance layer \"" + layer + "\" ("; }

  void expect_own_layer(const std::string& messages) const {
    EXPECT_THAT(messages, AllOf(HasSubstr(inserted(kLayerName) + build_.string()),
                                ContainsRegex("stages: [0-9]+ optimized"), Not(HasSubstr("whittle: warning"))));
  }

  const fs::path build_ = fs::canonical(WHITTLE_BIN "/..");
};

TEST_P(OwnLayer, WinsOverInstalledCopies) {
  const Environment copies = {{"XDG_DATA_HOME", install_copy("user")},
                              {"XDG_DATA_DIRS", install_copy("system").string() + ":/usr/share"}};
  expect_own_layer(run({kSampleCompute}, copies));
  expect_own_layer(run({"env", "VK_LOADER_LAYERS_DISABLE=~implicit~", kSampleCompute}, copies));
}

TEST_P(OwnLayer, IsFoundWhenTheSearchIsReplaced) {
  const fs::path other = install_copy("other") / "vulkan";
  expect_own_layer(run({kSampleCompute}, {{"VK_IMPLICIT_LAYER_PATH", home_.path()}}));
  expect_own_layer(run({kSampleCompute}, {{"VK_IMPLICIT_LAYER_PATH", other / "implicit_layer.d"},
                                          {"VK_LAYER_PATH", other / "explicit_layer.d"}}));
}

TEST_P(OwnLayer, IsLoadedByAProgramThatDisablesImplicitLayers) {
  const std::vector<std::string> program = {"env", "VK_LOADER_LAYERS_DISABLE=~implicit~",
                                            "VK_LOADER_LAYERS_ALLOW=VK_LAYER_MESA_*", kSampleCompute};
  expect_own_layer(run(program));
  EXPECT_THAT(run(program, {{"VK_INSTANCE_LAYERS", "VK_LAYER_MESA_overlay_absent"}}),
              HasSubstr("VK_INSTANCE_LAYERS is set, so Whittle was not forced on"));
  expect_own_layer(run(program, {{"VK_INSTANCE_LAYERS", kLayerName}}));
}

#ifndef __SANITIZE_ADDRESS__  // Debian 12's validation layer leaks
TEST_P(OwnLayer, ValidationIsBelowItUnlessNamedBeforeIt) {
  const std::string validation = "VK_LAYER_KHRONOS_validation";
  for (const bool above : {false, true}) {
    const std::string messages =
        run({kSampleCompute}, {{"VK_INSTANCE_LAYERS", above ? validation + ":" + kLayerName : validation}});
    expect_own_layer(messages);
    ASSERT_THAT(messages, HasSubstr(inserted(validation)));
    EXPECT_EQ(messages.find(inserted(validation)) > messages.find(inserted(kLayerName)), above);
  }
}
#endif

TEST_P(OwnLayer, AnotherCopyIsNamed) {
  const fs::path other = install_copy("other");
  EXPECT_THAT(
      run({"env", "-u", "VK_ADD_IMPLICIT_LAYER_PATH", "-u", "XDG_CONFIG_DIRS", "XDG_DATA_DIRS=" + other.string(),
           kSampleCompute}),
      HasSubstr("the program loaded " + fs::canonical(other / "../lib/libVkLayer_whittle.so").string() + ", not "));
}

TEST_P(OwnLayer, ItsAbsenceIsToldEvenAfterASignal) {
  EXPECT_THAT(run({"sh", "-c", "kill -KILL $$"}), HasSubstr("the layer was not loaded"));
  EXPECT_THAT(run({"sh", "-c", "kill -KILL $$"}, {{"DISABLE_WHITTLE", "1"}}), HasSubstr("DISABLE_WHITTLE is set"));
}

INSTANTIATE_TEST_SUITE_P(, OwnLayer, testing::Values("", NEW_VULKAN "/lib"),
                         [](const auto& loader) { return loader.param.empty() ? "SystemLoader" : "NewLoader"; });

}  // namespace
}  // namespace whittle::test
