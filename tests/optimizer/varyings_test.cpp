// Which inputs a stage reads, and which outputs it may leave unwritten.
#include "harness.h"

namespace whittle::test {
namespace {

Code shader(Stage stage, const std::string& source) {
  const std::string extension = stage == Stage::kMesh ? "mesh_shader" : "fragment_shader_barycentric";
  return compile_glsl("#version 460\n#extension GL_EXT_" + extension +
                          " : enable\nlayout(constant_id = 0) const bool OFF = false;" + source,
                      stage, {.spirv_minor = 5});
}

// Each is a location, and a mask of its components.
Varyings varyings(std::initializer_list<std::pair<unsigned, unsigned>> locations) {
  Varyings all;
  for (const auto& [location, components] : locations) all |= Varyings(components) << std::size_t{4} * location;
  return all;
}

std::optional<Varyings> read_by(Stage stage, const std::string& source) {
  const Module module = Module::analyse(shader(stage, source));
  const Result rewritten = module.specialize({.entry_point = 0});
  EXPECT_EQ(module.specialize({.entry_point = 0, .only_if_gain = true}).read_inputs, rewritten.read_inputs);
  return rewritten.read_inputs;
}

std::optional<Varyings> read_by_fragment(const std::string& inputs, const std::string& colour) {
  return read_by(Stage::kFragment,
                 inputs + "layout(location = 0) out vec4 colour; void main() { colour = vec4(" + colour + "); }");
}

Optimized before(Varyings read, Stage stage, const std::string& source) {
  return optimize(shader(stage, source), {}, {.entry_point = 0, .read_outputs = read});
}

TEST(ReadInputs, AreThoseThatLiveCodeNames) {
  EXPECT_EQ(read_by_fragment(R"(layout(location = 0) in vec4 dead; layout(location = 1) in vec2 live;
                                layout(location = 2) in float unused; layout(location = 3) sample in float each;)",
                             "OFF ? dead * each : live.xyxy * gl_FragCoord"),
            varyings({{1, 0b11}, {3, 0b1}}));
}

TEST(ReadInputs, TakeUpTheLocationsAndComponentsOfTheirType) {
  EXPECT_EQ(read_by_fragment("layout(location = 1, component = 2) in vec2 v;", "v.x"), varyings({{1, 0b1100}}));
  EXPECT_EQ(read_by_fragment("layout(location = 1) in mat2x3 v;", "v[0].x"), varyings({{1, 0b111}, {2, 0b111}}));
  EXPECT_EQ(read_by_fragment("layout(location = 1, component = 1) in float v[2];", "v[0]"),
            varyings({{1, 0b10}, {2, 0b10}}));
  EXPECT_EQ(read_by_fragment("layout(location = 0) flat in dvec3 v[2];", "v[0].x"),
            varyings({{0, 0b1111}, {1, 0b11}, {2, 0b1111}, {3, 0b11}}));
  EXPECT_EQ(read_by_fragment("struct S { float a; vec2 b; }; layout(location = 4) in S v[2];", "v[0].a"),
            varyings({{4, 0b1}, {5, 0b11}, {6, 0b1}, {7, 0b11}}));
  EXPECT_EQ(
      read_by_fragment("in B { layout(location = 5) float a; layout(location = 2, component = 3) float b; } v;", "v.a"),
      varyings({{5, 0b1}, {2, 0b1000}}));
  EXPECT_EQ(read_by_fragment("layout(constant_id = 1) const int N = 2; layout(location = 0) in float v[N];", "v[0]"),
            varyings({{0, 0b1}, {1, 0b1}}));
  EXPECT_EQ(read_by_fragment("layout(location = 1) pervertexEXT in float v[3];", "v[2]"), varyings({{1, 0b1}}));
  EXPECT_EQ(read_by_fragment("layout(location = 60) in float v[8];", "v[0]"), std::nullopt);
}

TEST(ReadInputs, AnArrayOfVerticesIsOneVaryingButAnArrayOfAPatchIsSeveral) {
  EXPECT_EQ(read_by(Stage::kTessellationEvaluation, R"(
      layout(triangles) in;
      layout(location = 0) in float each[];
      layout(location = 2) patch in float whole[2];
      layout(location = 5) patch in B { float member; } blocks[2];
      void main() { gl_Position = gl_in[0].gl_Position * each[1] * whole[0] * blocks[0].member; })"),
            varyings({{0, 1}, {2, 1}, {3, 1}, {5, 1}, {6, 1}}));
}

TEST(ReadInputs, AreRightWhereTheFirstWalkWasMisled) {
  EXPECT_EQ(read_by(Stage::kFragment, R"(
      layout(location = 0) flat in int index; layout(location = 1) in vec4 chosen; layout(location = 0) out vec4 colour;
      void main() {
        bool on[2] = {false, false};
        on[index] = true;
        colour = vec4(0);
        if (on[0]) colour = chosen;
      })"),
            varyings({{0, 0b1}, {1, 0b1111}}));
}

constexpr const char* kVertex = R"(
    layout(location = 0) in float v;
    layout(location = 0, component = 0) out float low;
    layout(location = 0, component = 1) out float high;
    layout(location = 1) out float pair[2];
    layout(location = 3) out float again;
    void main() { low = sin(v); high = cos(v); pair[0] = exp(v); again = log(v); gl_Position = vec4(tan(again)); })";

TEST(UnreadOutputs, StayDeclaredButAreNotComputed) {
  const Optimized out = before(varyings({{0, 0b10}, {2, 0b1}}), Stage::kVertex, kVertex);
  EXPECT_EQ(out.count(" Sin "), 0);
  EXPECT_EQ(out.count("%low = OpVariable"), 1);
  EXPECT_THAT(out.text, ContainsRegex("OpEntryPoint[^\n]* %low"));
  for (const char* kept : {" Cos ", " Exp ", " Log ", " Tan "}) EXPECT_EQ(out.count(kept), 1) << kept;
  EXPECT_EQ(before({}, Stage::kVertex, kVertex).count("OpStore"), 2) << "the built-in, and what is read back";
}

TEST(UnreadOutputs, AreAllWrittenIfTheReaderIsUnknownOrTheTransformationIsOff) {
  const Code code = shader(Stage::kVertex, kVertex);
  EXPECT_EQ(optimize(code, {}, {.entry_point = 0}).count("OpStore"), 5);
  EXPECT_EQ(
      optimize(code, {}, {.entry_point = 0, .disabled = bit(Transformation::kOutputs), .read_outputs = Varyings()})
          .count("OpStore"),
      5);
}

TEST(UnreadOutputs, AreWrittenForTransformFeedbackAndForAttachments) {
  EXPECT_EQ(before({}, Stage::kVertex, "layout(location = 0, xfb_offset = 0) out float o; void main() { o = 1; }")
                .count("OpStore"),
            1);
  EXPECT_EQ(before({}, Stage::kFragment, "layout(location = 0) out float o; void main() { o = 1; }").count("OpStore"),
            1);
}

TEST(UnreadOutputs, AreWrittenForOtherInvocationsOfATessellationControlShader) {
  const Optimized out = before(varyings({{2, 0b1}}), Stage::kTessellationControl, R"(
      layout(vertices = 3) out;
      layout(location = 0) out float shared_out[];
      layout(location = 1) out float unread[];
      layout(location = 2) out float read[];
      void main() {
        shared_out[gl_InvocationID] = sin(gl_InvocationID);
        unread[gl_InvocationID] = cos(gl_InvocationID);
        read[gl_InvocationID] = exp(gl_InvocationID);
        barrier();
        gl_TessLevelInner[0] = shared_out[2];
      })");
  EXPECT_EQ(out.count(" Cos "), 0);
  EXPECT_EQ(out.count("OpStore"), 3);
}

TEST(UnreadOutputs, GoFromGeometryAndMeshShaders) {
  const Optimized geometry = before(varyings({{1, 0b1}}), Stage::kGeometry, R"(
      layout(points) in; layout(points, max_vertices = 1) out;
      layout(location = 0) in float a[]; layout(location = 1) in float b[];
      layout(location = 0) out float unread; layout(location = 1) out float read;
      void main() { unread = a[0]; read = b[0]; EmitVertex(); })");
  EXPECT_EQ(geometry.count("OpStore"), 1);
  EXPECT_EQ(geometry.result.read_inputs, varyings({{1, 0b1}}));
  const Optimized mesh = before(varyings({{1, 0b1}}), Stage::kMesh, R"(
      layout(points, max_vertices = 4, max_primitives = 4) out;
      layout(location = 0) out float unread[]; layout(location = 1) perprimitiveEXT out float read[];
      void main() { SetMeshOutputsEXT(1, 1); unread[0] = 1; read[0] = 2; gl_PrimitivePointIndicesEXT[0] = 0; })");
  EXPECT_EQ(mesh.count("OpStore"), 2);
}

}  // namespace
}  // namespace whittle::test
