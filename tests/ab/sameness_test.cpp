// Telling a real difference from a program's own noise.
#include <png.h>

#include "ab/fixture.h"

namespace whittle::test {
namespace {

constexpr unsigned kSide = 128;
constexpr unsigned kMostLaunches = 11;

class Sameness : public AbTest {
 protected:
  // The verdict on one output, which the exit status must agree with.
  std::string verdict(const std::string& name, const std::string& script, Names arguments = {}) {
    arguments.insert(arguments.end(), {"--runs", "2"});
    const ProcessResult result = ab_script(arguments, script);
    const std::string found = output(name)["verdict"];
    EXPECT_EQ(result.status, found == "different" ? 1 : 0) << result.out << result.err;
    EXPECT_EQ(result.out.find("bisect") != std::string::npos, found == "different");
    return found;
  }

  std::string of_text(const std::string& script) { return verdict("standard output", script); }

  // Of a grey picture with those levels.
  std::string of_picture(const std::function<unsigned(bool b, unsigned launch, unsigned x, unsigned y)>& level) {
    for (unsigned file = 0; file < 2 * (kMostLaunches + 2); ++file) {
      std::string ppm = "P6\n128 128\n255\n";
      for (unsigned at = 0; at < kSide * kSide; ++at) {
        ppm.append(3, static_cast<char>(level(file % 2 == 1, file / 2 + 1, at % kSide, at / kSide)));
      }
      write_file(folder_ / ("ab"[file % 2] + std::to_string(file / 2 + 1)), ppm);
    }
    return verdict("picture", "cp $arm$n picture", {"--compare", "picture"});
  }

  // Under the settings that `whittle bisect` gives to its baseline, or under B's.
  [[nodiscard]] int recheck(const char* rewrite) const {
    return whittle({"ab", "--recheck", "--out", "out", "--", "sh", "program"}, {{"VK_WHITTLE_REWRITE", rewrite}})
        .status;
  }
};

TEST_F(Sameness, ExitStatus) {
  EXPECT_EQ(verdict("exit status", "exit 3"), "same");
  EXPECT_EQ(verdict("exit status", "exit $((n % 2))"), "noise");
  EXPECT_THAT(summary()["notes"].dump(), HasSubstr("launch b-2 exited with status 1"));
  EXPECT_EQ(verdict("exit status", "[ $arm = a ] || kill -KILL $$"), "different");
  EXPECT_THAT(output("exit status")["detail"].get<std::string>(), HasSubstr("B was killed by signal 9"));
  EXPECT_EQ(verdict("exit status", "[ $arm = a ] && exit $((n % 2)); exit 7"), "different");
}

TEST_F(Sameness, AHangInB) {
  EXPECT_EQ(ab_script({"--runs", "1", "--timeout", "3"}, "[ $arm = a ] || sleep 600").status, 1);
  EXPECT_EQ(output("exit status")["detail"], "A exited with status 0, and B timed out");
}

// So that killing its group, as `whittle bisect` does when a trial hangs, ends the program too.
TEST_F(Sameness, ARecheckKeepsTheProgramInItsProcessGroup) {
  EXPECT_EQ(of_text("echo $arm; cut -d ' ' -f 5 /proc/$$/stat >group"), "different");
  Process rechecking({kWhittle, "ab", "--recheck", "--out", "out", "--", "sh", "program"}, options());
  EXPECT_EQ(rechecking.wait().status, 1);
  EXPECT_EQ(std::stoi(read_file(folder_ / "group")), rechecking.pid());
}

TEST_F(Sameness, SteadyText) {
  EXPECT_EQ(of_text("echo hello"), "same");
  EXPECT_EQ(of_text("echo one; echo two $arm"), "different");
  EXPECT_EQ(output("standard output")["detail"], "line 2 is 'two a' in A and 'two b' in B");
  EXPECT_EQ(recheck("never"), 0);
  EXPECT_EQ(recheck("auto"), 1);
  EXPECT_EQ(of_text("[ $arm = a ] || echo"), "different");
  EXPECT_EQ(output("standard output")["detail"], "line 1 is nothing in A and '' in B");
  EXPECT_EQ(ab_script({"--runs", "1", "--ignore-output"}, "echo $arm").status, 0);
}

TEST_F(Sameness, NoisyText) {
  EXPECT_EQ(of_text("echo sum 42 in 0.$n s"), "noise");
  EXPECT_EQ(of_text("[ $arm = a ] && echo sum 42 in 0.$n s || echo sum 42 in 0.0 s"), "noise");
  EXPECT_EQ(of_text("echo sum 42 in 0.$n s; [ $arm = a ] || echo overflow"), "different");
  EXPECT_EQ(of_text("[ $arm = a ] && echo sum 42 in 0.$n s || echo sum 43 in 0.$n s"), "different");
  EXPECT_THAT(output("standard output")["detail"].get<std::string>(), HasSubstr("'42'"));
  EXPECT_EQ(recheck("never"), 0);
  EXPECT_EQ(recheck("auto"), 1);
}

TEST_F(Sameness, ARareDifferenceGetsMoreRunsOfA) {
  // The sixth launch is A's last timed one, and the fifth B's.
  EXPECT_EQ(of_text("[ $n = 5 ] || [ $n = 8 ] && echo odd; true"), "noise");
  EXPECT_EQ(summary()["launches"].back(), "a-extra-2");
  EXPECT_EQ(of_text("[ $n = 5 ] && echo odd; true"), "different");
  EXPECT_THAT(output("standard output")["detail"].get<std::string>(), HasSubstr("in 1 of B's 3 runs"));
}

TEST_F(Sameness, Files) {
  const Names compare = {"--compare", "data"};
  EXPECT_EQ(verdict("data", R"(printf 'x\0y' >data)", compare), "same");
  EXPECT_EQ(verdict("data", R"(printf "x\0$arm" >data)", compare), "different");
  EXPECT_EQ(output("data")["detail"], "from offset 2, of 3 bytes in A and 3 in B");
  // A's file is still there when B ends.
  EXPECT_EQ(verdict("data", "[ $arm = b ] || echo x >data", compare), "different");
  EXPECT_EQ(output("data")["detail"], "B does not write it");
  EXPECT_EQ(verdict("data", R"(printf '%02d\0%100s' $n x >data)", compare), "noise");
  EXPECT_EQ(verdict("data", R"(printf '%02d\0%100s' $n $arm >data)", compare), "different");
}

TEST_F(Sameness, PngFilesAreComparedByTheirPixels) {
  const auto write_png = [&](const char* name, png_uint_32 format, const void* pixels) {
    png_image image{.version = PNG_IMAGE_VERSION, .width = 2, .height = 1, .format = format};
    ASSERT_NE(png_image_write_to_file(&image, (folder_ / name).c_str(), 0, pixels, 0, nullptr), 0);
  };
  write_png("a", PNG_FORMAT_GRAY, "\x10\x20");
  write_png("b", PNG_FORMAT_RGB, "\x10\x10\x10\x20\x20\x20");
  EXPECT_EQ(verdict("x.png", "cp $arm x.png", {"--compare", "x.png"}), "same");
  write_png("a", PNG_FORMAT_LINEAR_Y, std::array<std::uint16_t, 2>{0, 40000}.data());
  write_png("b", PNG_FORMAT_LINEAR_Y, std::array<std::uint16_t, 2>{0, 40001}.data());
  EXPECT_EQ(verdict("x.png", "cp $arm x.png", {"--compare", "x.png"}), "different");
}

TEST_F(Sameness, OnePixelByOneLevel) {
  EXPECT_EQ(of_picture([](bool b, auto, auto x, auto y) { return b && x == 70 && y == 9 ? 101 : 100; }), "different");
  EXPECT_EQ(output("picture")["detail"], "1 of 16384 pixels (0.0061%), by up to 1 of 255");
  EXPECT_THAT(magenta_pixels(output("picture")), ElementsAre(9 * kSide + 70));
}

TEST_F(Sameness, ACounterInACornerHidesNothingElse) {
  const auto counter = [](unsigned launch, unsigned x, unsigned y) { return x < launch && y < 8 ? 255 : 0; };
  EXPECT_EQ(of_picture([&](bool, auto launch, auto x, auto y) { return counter(launch, x, y); }), "noise");
  EXPECT_THAT(magenta_pixels(output("picture")), IsEmpty());
  EXPECT_EQ(of_picture([&](bool b, auto launch, auto x, auto y) {
              return b && x == 99 && y == 99 ? 1 : counter(launch, x, y);
            }),
            "different");
  EXPECT_THAT(magenta_pixels(output("picture")), ElementsAre(99 * kSide + 99));
  EXPECT_EQ(recheck("never"), 0);
  EXPECT_EQ(recheck("auto"), 1);
}

TEST_F(Sameness, GrainEverywhereHidesOnlyWhatIsAsSmall) {
  const auto grain = [](unsigned launch, unsigned x, unsigned y) {
    return std::hash<std::string>()(std::to_string((launch * kSide + x) * kSide + y)) % 8;
  };
  EXPECT_EQ(of_picture([&](bool, auto launch, auto x, auto y) { return grain(launch, x, y); }), "noise");
  EXPECT_THAT(output("picture")["detail"].get<std::string>(), HasSubstr(" 0% "));
  EXPECT_EQ(of_picture([&](bool b, auto launch, auto x, auto y) { return grain(launch, x, y) + (b ? 40 : 0); }),
            "different");
}

}  // namespace
}  // namespace whittle::test
