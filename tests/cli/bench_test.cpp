// That the benchmarks run and measure the right things. No figure is judged here.
#include "fixture.h"

namespace whittle::test {
namespace {

class Bench : public CommandLine {
 protected:
  Bench() {
    write_words(folder_ / "a.spv", two_constant_shader());
    write_file(folder_ / "a.specs", "0=1\n0=2\n0=3\n");
  }

  std::string bench(std::vector<std::string> arguments, Environment extra = {}) {
    arguments.insert(arguments.begin(), WHITTLE_BIN "/whittle-bench");
    const ProcessResult result = run_process(arguments, options(std::move(extra)));
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    return result.out;
  }
};

TEST_F(Bench, CreatesPipelinesForEachKindOfModule) {
  write_words(folder_ / "b.spv", compile_glsl(R"(
    layout(location = 0) in mat2 m; layout(location = 2) in ivec3 i;
    layout(location = 0) out vec2 uv[2]; layout(location = 3) out uint u;
    layout(push_constant) uniform P { vec4 p; };
    void main() { uv[0] = m[0]; uv[1] = m[1]; u = i.z; gl_Position = p; })",
                                              Stage::kVertex));
  write_words(folder_ / "c.spv", compile_glsl(R"(
    layout(location = 1) in vec2 uv; layout(location = 1, component = 2) in float w; layout(location = 2) flat in int k;
    layout(set = 1, binding = 3) uniform sampler2D maps[2];
    layout(binding = 0, input_attachment_index = 0) uniform subpassInput before;
    layout(location = 0) out vec4 colour; layout(location = 2) out ivec4 id;
    void main() { colour = texture(maps[1], uv) * w + subpassLoad(before); id = ivec4(k); })",
                                              Stage::kFragment));
  const std::string text =
      bench({"pipelines", ".", "--rounds", "1", "--only", "cold", "--only", "warm", "--set", "rewrite=always"});
  EXPECT_THAT(text, ContainsRegex("a.spv: .* 3 pipelines\n.*layer +3 optimized.*0 validated\n./b.spv"));
  EXPECT_THAT(text, HasSubstr("3 of 3 modules on llvmpipe"));
  EXPECT_THAT(text, Not(HasSubstr("not measured")));
}

TEST_F(Bench, ABatchThatIsNotFullStillCreatesEveryPipeline) {
  EXPECT_THAT(
      bench({"pipelines", "a.spv", "--rounds", "1", "--only", "cold", "--batch", "2", "--set", "rewrite=always"}),
      ContainsRegex("layer +3 optimized"));
}

TEST_F(Bench, TimesReadyMadeModules) {
  for (const char* name : {"peer/a.1.spv", "peer/a.2.spv", "peer/a.3.spv"})
    write_words(folder_ / name, two_constant_shader());
  EXPECT_THAT(bench({"pipelines", "a.spv", "--rounds", "1", "--only", "cold", "--ready-made", "peer"}),
              ContainsRegex("ready-made +[0-9.]+ ms.*: peer\n"));
}

TEST_F(Bench, TimesTheLibraryAndTheCommandLine) {
  EXPECT_THAT(bench({"library", ".", "--with", "min_time=0.001"}),
              ContainsRegex("analyse/a .*specialize/a .*validate/a "));
  EXPECT_THAT(bench({"growth", "--only", "many-constants"}),
              ContainsRegex("many-constants( +[0-9]+ +[0-9]+ +[-a-z0-9.]+x){4}"));
  EXPECT_THAT(bench({"command-line", "."}), ContainsRegex("\na +[0-9]+ B +[0-9]+ B +[0-9.]+\n"));
}

}  // namespace
}  // namespace whittle::test
