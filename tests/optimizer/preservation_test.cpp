// What must outlive optimization, though no computed value depends on it.
#include "harness.h"

namespace whittle::test {
namespace {

// OFF is a specialization constant that is false.
Code shader(Stage stage, const std::string& extensions, const std::string& source, unsigned spirv_minor = 3) {
  return compile_glsl("#version 460\n" + extensions + "\nlayout(constant_id = 0) const bool OFF = false;\n" + source,
                      stage, {.spirv_minor = spirv_minor});
}

Code fragment(const std::string& source, const std::string& extensions = "", unsigned spirv_minor = 3) {
  return shader(Stage::kFragment, extensions,
                "layout(location = 0) in vec4 v; layout(location = 0) out vec4 color;\n" + source, spirv_minor);
}

TEST(Interface, ListsEveryUsedGlobalFromVersion14) {
  const std::string source = R"(
      layout(binding = 0) uniform Used { vec4 a; } used; layout(binding = 1) uniform Unused { vec4 b; } unused;
      void main() { color = OFF ? unused.b * v : used.a; })";
  EXPECT_THAT(optimize(fragment(source, "", 4)).text, ContainsRegex("\"main\" (%(color|v|used) ?){3}\n"));
  EXPECT_THAT(optimize(fragment(source, "", 3)).text, ContainsRegex("\"main\" (%(color|v) ?){2}\n"));
}

TEST(Interface, KeepsUnusedInputsOutputsAndBlockMembers) {
  const Optimized out = optimize(shader(Stage::kVertex, "", R"(
      layout(location = 3, component = 1) in float ignored;
      layout(location = 1) out Block { flat int a; noperspective vec2 b; } block;
      void main() { if (OFF) block.a = int(ignored); })"));
  for (const char* kept : {"%ignored Location 3", "%ignored Component 1", "%block Location 1", "%Block 0 Flat",
                           "%Block 1 NoPerspective"}) {
    EXPECT_EQ(out.count(kept), 1) << kept;
  }
  EXPECT_EQ(out.count("OpStore"), 0);
}

TEST(Interface, KeepsALoadOfWhatForcesSampleShading) {
  const Optimized out = optimize(fragment(R"(
      layout(location = 1) sample in vec4 each; layout(location = 2) sample in vec4 never_named;
      void main() { color = v; if (OFF) color = each * gl_SampleID * gl_SamplePosition.x; })"));
  for (const char* input : {"%each\n", "%gl_SampleID\n", "%gl_SamplePosition\n"}) {
    EXPECT_THAT(out.text, ContainsRegex(std::string("OpLoad %[a-z0-9]+ ") + input));
  }
  EXPECT_EQ(out.count("OpLoad"), 4);
}

TEST(Interface, KeepsALoadOfAPerSampleMemberOnlyIfTheCodeNamesIt) {
  const auto loads_of_b = [](const std::string& array, const std::string& body) {
    const Optimized out = optimize(fragment("layout(location = 1) in Block { vec4 a; sample vec2 b; } block" + array +
                                            "; void main() { " + body + " }"));
    return out.count("OpLoad %v2float");
  };
  EXPECT_EQ(loads_of_b("", "color = block.a; if (OFF) color.xy = block.b;"), 1);
  EXPECT_EQ(loads_of_b("", "color = v; if (OFF) color.x = block.b.y;"), 1);
  EXPECT_EQ(loads_of_b("[2]", "color = block[1].a; if (OFF) color.xy = block[1].b;"), 1);
  EXPECT_EQ(loads_of_b("", "color = block.b.xyxy;"), 1);
  EXPECT_EQ(loads_of_b("", "color = block.a;"), 0);
}

TEST(Interface, EachEntryPointKeepsItsOwnPerSampleLoad) {
  const Optimized out = optimize(from_text(R"(
      OpCapability Shader OpCapability SampleRateShading OpMemoryModel Logical GLSL450
      OpEntryPoint Fragment %a "a" %id %color OpEntryPoint Fragment %b "b" %id %color OpEntryPoint Fragment %c "c" %id %color
      OpExecutionMode %a OriginUpperLeft OpExecutionMode %b OriginUpperLeft OpExecutionMode %c OriginUpperLeft
      OpDecorate %id BuiltIn SampleId OpDecorate %id Flat OpDecorate %color Location 0
      %void = OpTypeVoid %fn = OpTypeFunction %void %int = OpTypeInt 32 1
      %to_input = OpTypePointer Input %int %id = OpVariable %to_input Input
      %to_output = OpTypePointer Output %int %color = OpVariable %to_output Output
      %a = OpFunction %void None %fn %a0 = OpLabel %used = OpLoad %int %id OpStore %color %used OpReturn OpFunctionEnd
      %b = OpFunction %void None %fn %b0 = OpLabel %unused = OpLoad %int %id OpReturn OpFunctionEnd
      %c = OpFunction %void None %fn %c0 = OpLabel OpReturn OpFunctionEnd)"));
  const auto body_of = [&](const std::string& name) {
    const std::size_t entry = out.text.rfind('%', out.text.find('"' + name + '"'));
    const std::size_t start =
        out.text.find(out.text.substr(entry, out.text.find(' ', entry) - entry) + " = OpFunction ");
    return out.text.substr(start, out.text.find("OpFunctionEnd", start) - start);
  };
  EXPECT_THAT(body_of("b"), HasSubstr("OpLoad"));
  EXPECT_THAT(body_of("c"), Not(HasSubstr("OpLoad")));
}

TEST(Interface, KeepsDepthMaskAndEveryExecutionMode) {
  const Optimized out = optimize(fragment(R"(
      layout(early_fragment_tests, pixel_interlock_ordered) in;
      void main() { color = v; if (OFF) { gl_FragDepth = 1; gl_SampleMask[0] = 1; } })",
                                          "#extension GL_ARB_fragment_shader_interlock : require"));
  for (const char* kept : {"BuiltIn FragDepth", "BuiltIn SampleMask", "DepthReplacing", "EarlyFragmentTests",
                           "PixelInterlockOrderedEXT"}) {
    EXPECT_EQ(out.count(kept), 1) << kept;
  }
}

TEST(Interface, KeepsClipDistancesLayerAndPointSize) {
  const Optimized out = optimize(shader(Stage::kVertex, "#extension GL_ARB_shader_viewport_layer_array : require", R"(
      out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[5]; };
      void main() { gl_PointSize = 1; if (OFF) { gl_ClipDistance[4] = 1; gl_Layer = 2; } })"));
  EXPECT_EQ(out.count("OpTypeArray %float %uint_5"), 1);
  EXPECT_EQ(out.count("BuiltIn Layer"), 1);
  EXPECT_EQ(out.count("OpStore"), 1);
}

TEST(Interface, KeepsTransformFeedbackAndPassthrough) {
  const Optimized captured = optimize(shader(Stage::kVertex, "", R"(
      layout(location = 0, xfb_buffer = 1, xfb_stride = 32, xfb_offset = 16) out vec4 captured; void main() {})"));
  for (const char* kept : {"%main Xfb", "XfbBuffer 1", "XfbStride 32", "Offset 16"})
    EXPECT_EQ(captured.count(kept), 1) << kept;
  const Optimized passed =
      optimize(shader(Stage::kGeometry, "#extension GL_NV_geometry_shader_passthrough : require", R"(
      layout(triangles) in; layout(location = 0, passthrough) in Block { vec4 color; } block[]; void main() {})"));
  EXPECT_EQ(passed.count("%block PassthroughNV"), 1);
}

TEST(Interface, KeepsRayAndTaskPayloadsAndTheirStores) {
  const Optimized hit = optimize(shader(Stage::kClosestHit, "#extension GL_EXT_ray_tracing : require", R"(
      layout(location = 0) rayPayloadInEXT vec4 incoming; layout(location = 1) rayPayloadEXT vec2 outgoing;
      layout(location = 2) callableDataEXT float callable; hitAttributeEXT vec3 attributes;
      void main() { incoming = vec4(1); if (OFF) { outgoing = attributes.xy; callable = 1; } })",
                                        4));
  EXPECT_EQ(hit.count("OpVariable"), 4);
  EXPECT_EQ(hit.count("OpStore %incoming"), 1);
  const Optimized task = optimize(shader(Stage::kTask, "#extension GL_EXT_mesh_shader : require", R"(
      taskPayloadSharedEXT uint payload; void launch() { EmitMeshTasksEXT(1, 1, 1); } void main() { payload = 3; launch(); })",
                                         4));
  EXPECT_EQ(task.count("OpStore %payload"), 1);
  EXPECT_EQ(task.count("OpEmitMeshTasksEXT"), 1);
}

TEST(Interface, IsChosenByNameAndModel) {
  const Code code = from_text(R"(
      OpCapability Shader OpMemoryModel Logical GLSL450
      OpEntryPoint Vertex %vertex "main" OpEntryPoint GLCompute %kernel "main" OpExecutionMode %kernel LocalSize 2 1 1
      %void = OpTypeVoid %fn = OpTypeFunction %void
      %vertex = OpFunction %void None %fn %a = OpLabel OpReturn OpFunctionEnd
      %kernel = OpFunction %void None %fn %b = OpLabel OpReturn OpFunctionEnd)");
  constexpr std::uint32_t kVertex = 0;
  constexpr std::uint32_t kFragment = 4;
  const Module module = Module::analyse(code);
  EXPECT_EQ(module.find_entry_point("main", kFragment), std::nullopt);
  const Optimized one = optimize(code, {}, {.entry_point = module.find_entry_point("main", kVertex)});
  EXPECT_EQ(one.count("OpEntryPoint Vertex") + one.count("OpFunctionEnd"), 2);
  EXPECT_EQ(one.count("GLCompute") + one.count("LocalSize"), 0);
  EXPECT_EQ(optimize(code).count("OpFunctionEnd"), 2);
}

TEST(Interface, EachEntryPointStartsWithFreshPrivateVariables) {
  const Optimized two = optimize(from_text(R"(
      OpCapability Shader OpMemoryModel Logical GLSL450
      OpEntryPoint Vertex %a "a" %result OpEntryPoint Vertex %b "b" %result OpDecorate %result Location 0
      %void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0 %two = OpConstant %uint 2 %nine = OpConstant %uint 9
      %to_private = OpTypePointer Private %uint %state = OpVariable %to_private Private %two
      %to_output = OpTypePointer Output %uint %result = OpVariable %to_output Output
      %a = OpFunction %void None %fn %a0 = OpLabel OpStore %state %nine OpReturn OpFunctionEnd
      %b = OpFunction %void None %fn %b0 = OpLabel %x = OpLoad %uint %state OpStore %result %x OpReturn OpFunctionEnd)"));
  EXPECT_THAT(two.text, ContainsRegex("OpStore %[0-9]+ %uint_2"));
}

TEST(Precision, FloatsFoldOnlyWhereExact) {
  const auto remains = [](const std::string& a, const std::string& b, const std::string& op) {
    return optimize(fragment("void main() { float a = " + a + ", b = " + b + "; color = vec4(a " + op + " b); }"))
               .count("= OpF") > 1;
  };
  EXPECT_FALSE(remains("1.5", "2.25", "*"));
  EXPECT_FALSE(remains("1.5", "1.5", "-"));
  EXPECT_TRUE(remains("0.1", "0.7", "+")) << "it rounds";
  EXPECT_TRUE(remains("1.0", "2.0", "/")) << "division is approximate";
  EXPECT_TRUE(remains("1e-30", "9.31322574615478515625e-10", "*")) << "it is denormal";
  EXPECT_TRUE(remains("-1.0", "0.0", "*")) << "it is negative zero";
  EXPECT_TRUE(remains("v.x", "1.0", "*")) << "it may flush";
}

TEST(Precision, DecorationsFollowInlinedCopiesAndPhis) {
  const Optimized out = optimize(fragment(R"(
      float f(float x) { precise float y = x * 3.1 + 1.1; return y; }
      void main() { mediump float m = 0; if (v.z > 0) m = sin(v.w); color = vec4(f(v.x), f(v.y), m, 0); })"));
  EXPECT_EQ(out.count("NoContraction"), 4);
  EXPECT_EQ(out.count(out.id_of("OpPhi") + " RelaxedPrecision"), 1);
}

TEST(Precision, RelaxedAndFullResultsAreNotMerged) {
  const Optimized out = optimize(assembled({.annotations = "OpDecorate %low RelaxedPrecision",
                                            .body = R"(%low = OpIMul %uint %in %in %high = OpIMul %uint %in %in
                                                     OpStore %out %low OpStore %at_one %high OpReturn)"}));
  EXPECT_EQ(out.count("OpIMul"), 2);
  EXPECT_EQ(out.count("RelaxedPrecision"), 1);
}

TEST(Images, NonUniformStaysOnTheOperandsThatAreUsed) {
  const Optimized out = optimize(fragment(R"(
      layout(binding = 0) uniform sampler2D textures[];
      vec4 fetch(nonuniformEXT int i) { return texture(textures[i], v.xy); }
      void main() { color = fetch(int(v.z)); })",
                                          "#extension GL_EXT_nonuniform_qualifier : require"));
  EXPECT_EQ(out.count("%textures " + out.id_of("OpCopyObject")), 1);
  for (const char* operand : {"OpCopyObject", "OpAccessChain %_ptr_UniformConstant"})
    EXPECT_EQ(out.count(out.id_of(operand) + " NonUniform"), 1);
}

TEST(Images, ASampledImageIsMadeInTheBlockOfEachUser) {
  const Optimized out = optimize(fragment(R"(
      layout(binding = 0) uniform texture2D image; layout(binding = 1) uniform sampler linear;
      vec2 where() { if (v.x > 0) return sin(v.xy); return cos(v.zw); }
      void main() { color = textureLod(sampler2D(image, linear), v.xy, 0); color += textureLod(sampler2D(image, linear), where(), 0); })"));
  EXPECT_EQ(out.count("OpSampledImage"), 2);
}

TEST(Images, AreLoadedOnceInEachBlockThatUsesThem) {
  const auto loads = [](const std::string& source) {
    const Optimized out = optimize(fragment("layout(binding = 0) uniform sampler2D image;" + source));
    return out.count("OpLoad " + out.id_of("OpTypeSampledImage") + " ");
  };
  EXPECT_EQ(loads("void main() { color = textureLod(image, v.xy, 0) + texelFetch(image, ivec2(1), 0); }"), 1);
  EXPECT_EQ(
      loads(
          "void main() { color = textureLod(image, v.xy, 0); if (v.z > 0) color += texelFetch(image, ivec2(1), 0); }"),
      2);
  // The input loads the image before the call, in what becomes an earlier block.
  EXPECT_EQ(loads("vec2 where() { if (v.x > 0) return sin(v.xy); return cos(v.zw); } void main() { color = "
                  "textureLod(image, where(), 0); }"),
            1);
}

TEST(Types, ThoseOnlyForStorageGetNoConstantsOrPhis) {
  const Optimized out = optimize(compute(R"(
      #extension GL_EXT_shader_16bit_storage : require
      layout(binding = 1) buffer Small { uint16_t s; f16vec2 h; };
      void main() { uint k = 3; vec2 f = vec2(1); s = uint16_t(k); h = f16vec2(f); })"));
  EXPECT_EQ(out.count("OpUConvert") + out.count("OpFConvert"), 2);
}

TEST(Types, AnImageThatLeavesAnUnrolledLoopGetsNoPhi) {
  const Optimized out =
      optimize(assembled({.annotations = "OpDecorate %images DescriptorSet 0 OpDecorate %images Binding 1",
                          .globals = R"(%image = OpTypeImage %uint 2D 0 0 0 2 R32ui %array = OpTypeArray %image %u4
                                                        %v2 = OpTypeVector %uint 2 %origin = OpConstantNull %v2
                                                        %to_image = OpTypePointer UniformConstant %image
                                                        %to_array = OpTypePointer UniformConstant %array
                                                        %images = OpVariable %to_array UniformConstant)",
                          .body = R"(OpBranch %loop
      %loop = OpLabel %i = OpPhi %uint %u0 %entry %next %latch %at = OpAccessChain %to_image %images %i %chosen = OpLoad %image %at
      %found = OpIEqual %bool %i %in OpLoopMerge %merge %latch None OpBranchConditional %found %merge %latch
      %latch = OpLabel %next = OpIAdd %uint %i %u1 %more = OpULessThan %bool %next %u3 OpBranchConditional %more %loop %merge
      %merge = OpLabel OpImageWrite %chosen %origin %u1 OpReturn)"}));
  EXPECT_EQ(out.count("OpPhi"), out.count("OpPhi %uint"));
  EXPECT_EQ(out.count("OpImageWrite"), 1);
}

// Each module also has a loop and a call that must go on folding.
Optimized with_escaping_pointer(const std::string& body, const std::string& functions = "") {
  const Optimized out = optimize_and_run(
      assembled({.globals = "%of_uint = OpTypeFunction %uint %uint",
                 .body = R"(OpBranch %sum %sum = OpLabel %k = OpPhi %uint %u0 %entry %k1 %sum %k1 = OpIAdd %uint %k %u1
                     %go = OpULessThan %bool %k1 %u3 OpLoopMerge %start %sum None OpBranchConditional %go %sum %start
                     %start = OpLabel %nine = OpFunctionCall %uint %square %k1 OpStore %out %nine )" +
                         body,
                 .functions = functions +
                              R"( %square = OpFunction %uint None %of_uint %n = OpFunctionParameter %uint %s = OpLabel
                     %nn = OpIMul %uint %n %n OpReturnValue %nn OpFunctionEnd)"}),
      9);
  EXPECT_EQ(out.count("OpIMul"), 0);
  EXPECT_EQ(out.count("OpLoopMerge"), 1);
  return out;
}

TEST(Types, APointerThatLeavesALoopKeepsOnlyThatLoop) {
  const Optimized out = with_escaping_pointer(R"(OpBranch %loop
      %loop = OpLabel %i = OpPhi %uint %u1 %start %next %latch %at = OpAccessChain %to_word %data %u0 %i %x = OpLoad %uint %at
      %found = OpIEqual %bool %x %u2 OpLoopMerge %merge %latch None OpBranchConditional %found %merge %latch
      %latch = OpLabel %next = OpIAdd %uint %i %u1 %more = OpULessThan %bool %next %u4 OpBranchConditional %more %loop %merge
      %merge = OpLabel OpStore %at %u0 OpReturn)");
  EXPECT_EQ(out.count("OpFunctionCall"), 0);
}

TEST(Types, APointerThatAReturnSkipsKeepsOnlyThatFunction) {
  const Optimized out = with_escaping_pointer("%r = OpFunctionCall %uint %search %in OpReturn", R"(
      %search = OpFunction %uint None %of_uint %from = OpFunctionParameter %uint %begin = OpLabel OpBranch %loop
      %loop = OpLabel %i = OpPhi %uint %from %begin %next %latch OpLoopMerge %merge %latch None OpBranch %test
      %test = OpLabel %lost = OpIEqual %bool %i %u4 OpSelectionMerge %look None OpBranchConditional %lost %quit %look
      %quit = OpLabel OpReturnValue %u0
      %look = OpLabel %at = OpAccessChain %to_word %data %u0 %i %x = OpLoad %uint %at %found = OpIEqual %bool %x %u2
      OpBranchConditional %found %merge %latch %latch = OpLabel %next = OpIAdd %uint %i %u1 OpBranch %loop
      %merge = OpLabel OpStore %at %u0 OpReturnValue %u1 OpFunctionEnd)");
  EXPECT_EQ(out.count("OpFunctionCall"), 1);
}

TEST(Invocations, TheWaysToEndThemStayDistinct) {
  const std::string source = R"(
      void main() { bool before = helperInvocationEXT(); if (v.x > 0) demote; if (v.y > 0) discard; if (v.z > 0) terminateInvocation;
                    color = vec4(before, helperInvocationEXT(), gl_HelperInvocation, gl_HelperInvocation); })";
  const Optimized out = optimize(fragment(
      source,
      "#extension GL_EXT_demote_to_helper_invocation : require\n#extension GL_EXT_terminate_invocation : require"));
  for (const char* each : {"OpDemoteToHelper", "OpKill", "OpTerminateInvocation"})
    EXPECT_EQ(out.count(each), 1) << each;
  EXPECT_EQ(out.count("OpIsHelperInvocationEXT"), 2);
  EXPECT_EQ(out.count("OpLoad %bool %gl_HelperInvocation"), 2);
}

TEST(Invocations, AHelperInvocationInABlockIsReadOnEachSideOfADemote) {
  for (const std::string is_volatile : {"OpMemberDecorate %Block 0 Volatile", ""}) {
    const Optimized out = optimize(from_text(R"(
        OpCapability Shader OpCapability DemoteToHelperInvocation OpExtension "SPV_EXT_demote_to_helper_invocation"
        OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "main" %block %color OpExecutionMode %main OriginUpperLeft
        OpDecorate %color Location 0 OpDecorate %Block Block OpMemberDecorate %Block 0 BuiltIn HelperInvocation )" +
                                             is_volatile + R"(
        %void = OpTypeVoid %fn = OpTypeFunction %void %bool = OpTypeBool %int = OpTypeInt 32 1
        %zero = OpConstant %int 0 %one = OpConstant %int 1 %Block = OpTypeStruct %bool
        %to_block = OpTypePointer Input %Block %to_bool = OpTypePointer Input %bool %block = OpVariable %to_block Input
        %to_output = OpTypePointer Output %int %color = OpVariable %to_output Output
        %main = OpFunction %void None %fn %entry = OpLabel %helper = OpAccessChain %to_bool %block %zero
        %was = OpLoad %bool %helper OpDemoteToHelperInvocation %is = OpLoad %bool %helper
        %same = OpLogicalEqual %bool %was %is %number = OpSelect %int %same %one %zero OpStore %color %number OpReturn OpFunctionEnd)"));
    EXPECT_THAT(out.text, ContainsRegex("OpLoad.*OpDemoteToHelperInvocation.*OpLoad")) << is_volatile;
  }
}

TEST(Invocations, DeadDiscardsAndStorageWritesMayGo) {
  const Optimized out = optimize(
      fragment("layout(binding = 0) buffer B { float f; }; void main() { color = v; if (OFF) { f = 1; discard; } }"));
  EXPECT_EQ(out.count("OpKill") + out.count("StorageBuffer"), 0);
}

TEST(Invocations, WhatDependsOnTheActiveOnesIsNeverShared) {
  const Optimized out = optimize(fragment(R"(
      layout(binding = 0) uniform sampler2D image;
      vec4 all_three() { return dFdx(v) + texture(image, v.xy) + subgroupAdd(v); }
      void main() { color = all_three(); if (v.x > 0) color += all_three(); })",
                                          "#extension GL_KHR_shader_subgroup_arithmetic : require"));
  for (const char* each : {"OpDPdx", "OpImageSampleImplicitLod", "OpGroupNonUniformFAdd"})
    EXPECT_EQ(out.count(each), 2) << each;
}

TEST(Invocations, CodeBeforeABreakStaysInsideItsLoop) {
  const Optimized out = optimize(compute(R"(
      #extension GL_KHR_shader_subgroup_ballot : require
      void main() { for (uint i = 0;; ++i) if (i == data[gl_LocalInvocationIndex]) { data[0] = subgroupBallot(true).x; break; } })"));
  const std::size_t merge = out.text.find("OpLoopMerge ") + std::string("OpLoopMerge ").size();
  EXPECT_LT(out.text.find("OpGroupNonUniformBallot"),
            out.text.find(out.text.substr(merge, out.text.find(' ', merge) - merge) + " = OpLabel"));
}

TEST(Invocations, MaximalReconvergenceKeepsItsStricterRules) {
  const Code original = compute(
      "uvec2 f(uint x) { uvec2 r = uvec2(1); if (x > 3) r = uvec2(2); if (x > 0) { if (x == 1) return r; data[5] = 0; "
      "} return r * 4; }"
      "void main() { data[0] = f(data[1])[data[1]]; }");
  std::string text = optimize(original, {}, {.disabled = ~0U}).text;
  text.insert(text.find("OpMemoryModel"), "OpExtension \"SPV_KHR_maximal_reconvergence\"\n");
  text.insert(text.find("OpExecutionMode"), "OpExecutionMode %main MaximallyReconvergesKHR\n");
  const Optimized strict = optimize(from_text(text));
  EXPECT_EQ(strict.count("MaximallyReconvergesKHR"), 1);
  EXPECT_EQ(strict.count("OpLoopMerge") + strict.count("OpFunctionCall"), 0);
}

TEST(Memory, VolatileAccessesAtomicsAndBarriersAllStay) {
  const Optimized out = optimize(compute(R"(
      layout(binding = 1) volatile buffer Flags { uint flag; };
      void main() { uint a = flag, b = flag; atomicAdd(data[0], 1); barrier(); memoryBarrier(); while (flag == 0) {} })"));
  EXPECT_EQ(out.count("OpLoad"), 3);
  for (const char* each : {"OpAtomicIAdd", "OpControlBarrier", "OpMemoryBarrier", "OpLoopMerge"})
    EXPECT_EQ(out.count(each), 1) << each;
  const Optimized local =
      optimize(assembled({.globals = "%to_uint = OpTypePointer Function %uint",
                          .locals = "%local = OpVariable %to_uint Function",
                          .body = "OpStore %local %u1 Volatile %x = OpLoad %uint %local Volatile|Aligned 4 OpReturn"}));
  EXPECT_EQ(local.count("Volatile"), 2);
  EXPECT_EQ(local.count("Aligned 4"), 1);
}

TEST(Memory, OthersCanSeeIsNeitherForwardedNorShared) {
  const Optimized out =
      optimize(compute("shared uint s; void main() { s = 1; data[0] = s + s; data[2] = data[1] + data[1]; }"));
  EXPECT_EQ(out.count("OpLoad"), 4);
  EXPECT_EQ(out.count("OpStore"), 3);
}

TEST(Memory, AddressesKeepTheirAlignmentAndRecursiveTypes) {
  const Optimized out = optimize(compute(R"(
      #extension GL_EXT_buffer_reference : require
      layout(buffer_reference) buffer Node;
      layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint value; };
      layout(push_constant) uniform Push { Node first; };
      void main() { Node node = first; for (uint i = 0; i < data[1]; ++i) node = node.next; data[0] = node.value; })"));
  EXPECT_EQ(out.count("OpTypeForwardPointer"), 1);
  EXPECT_EQ(out.count("Aligned 8"), 2);
}

TEST(Memory, AForwardPointerIsCompleteBeforeAConstantOfItsType) {
  const Optimized out = optimize(from_text(R"(; Version: 1.5
      OpCapability Shader OpCapability PhysicalStorageBufferAddresses OpMemoryModel PhysicalStorageBuffer64 GLSL450
      OpEntryPoint GLCompute %main "main" %root OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %Links ArrayStride 8 OpMemberDecorate %Node 0 Offset 0 OpDecorate %Node Block
      OpDecorate %root DescriptorSet 0 OpDecorate %root Binding 0
      %void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0 %two = OpConstant %uint 2
      OpTypeForwardPointer %Link PhysicalStorageBuffer %Links = OpTypeArray %Link %two %Node = OpTypeStruct %Links
      %Link = OpTypePointer PhysicalStorageBuffer %Node %nowhere = OpUndef %Link
      %links = OpConstantComposite %Links %nowhere %nowhere %leaf = OpConstantComposite %Node %links
      %to_node = OpTypePointer StorageBuffer %Node %root = OpVariable %to_node StorageBuffer
      %main = OpFunction %void None %fn %entry = OpLabel %copy = OpCopyObject %Node %leaf OpStore %root %copy OpReturn OpFunctionEnd)"));
  EXPECT_LT(out.text.find("OpTypePointer PhysicalStorageBuffer"), out.text.find("OpUndef"));
}

TEST(Memory, AnIndexThatFoldsOutOfRangeChangesNothingElse) {
  const Optimized out = optimize_and_run(compute(R"(
      void main() { uint a[2] = uint[](5, 6); uvec2 v = uvec2(data[3]);
                    for (int i = -1; i < 4; ++i) if (i != 7) if (i >= int(data[8]) - 8 && i < int(data[2])) data[0] += a[i] + v[i]; })"),
                                         17);
  EXPECT_EQ(out.count("OpLoopMerge") + out.count("OpUnreachable"), 0);
}

TEST(Memory, WorkgroupVariablesKeepTheirNullInitializer) {
  EXPECT_EQ(optimize(compute(R"(
      #extension GL_EXT_null_initializer : require
      shared uint s = {}; void main() { data[0] = s; })"))
                .count("OpConstantNull"),
            1);
}

TEST(Header, KeepsItsVersionAndGainsNoCapability) {
  for (unsigned minor = 0; minor <= 6; ++minor) {
    const Code code =
        compute("void main() { uvec2 v = uvec2(1); if (data[1] > 0) v = uvec2(2); data[0] = v[data[1]]; }",
                {.spirv_minor = minor});
    const Optimized out = optimize(code);
    EXPECT_EQ(out.result.words[1], code[1]);
    EXPECT_EQ(out.count("OpCapability") + out.count("OpExtension"), 1);
  }
}

TEST(Decorations, GroupsAreAppliedToWhatSurvives) {
  const Optimized out = optimize(
      assembled({.annotations = R"(OpDecorate %group RelaxedPrecision %group = OpDecorationGroup
                                                            OpGroupDecorate %group %kept %dead OpGroupMemberDecorate %group %Data 0)",
                 .body = "%kept = OpIMul %uint %in %in %dead = OpIAdd %uint %in %in OpStore %out %kept OpReturn"}));
  EXPECT_EQ(out.count("OpDecorate " + out.id_of("OpIMul") + " RelaxedPrecision"), 1);
  EXPECT_EQ(out.count(" 0 RelaxedPrecision"), 1);
  EXPECT_EQ(out.count("RelaxedPrecision"), 2);
}

TEST(Functions, CallbacksSurvive) {
  const Optimized out = optimize(from_text(R"(
      OpCapability Shader OpCapability CooperativeMatrixKHR OpCapability VulkanMemoryModel
      OpCapability CooperativeMatrixPerElementOperationsNV OpExtension "SPV_NV_cooperative_matrix2"
      OpExtension "SPV_KHR_cooperative_matrix" OpExtension "SPV_KHR_vulkan_memory_model"
      OpMemoryModel Logical Vulkan OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 32 1 1
      %void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0 %each_fn = OpTypeFunction %uint %uint %uint %uint
      %subgroup = OpConstant %uint 3 %use = OpConstant %uint 2 %n = OpConstant %uint 16
      %matrix = OpTypeCooperativeMatrixKHR %uint %subgroup %n %n %use %ones = OpConstantComposite %matrix %use
      %main = OpFunction %void None %fn %entry = OpLabel %r = OpCooperativeMatrixPerElementOpNV %matrix %ones %each OpReturn OpFunctionEnd
      %each = OpFunction %uint None %each_fn %row = OpFunctionParameter %uint %column = OpFunctionParameter %uint
      %old = OpFunctionParameter %uint %start = OpLabel OpReturnValue %row OpFunctionEnd)"));
  EXPECT_EQ(out.count("OpFunctionParameter"), 3);
}

}  // namespace
}  // namespace whittle::test
