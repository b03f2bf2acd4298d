#include "support/compiler.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <array>
#include <spirv-tools/optimizer.hpp>
#include <stdexcept>

namespace whittle::test {
namespace {

// Indexed by Stage.
constexpr std::array kLanguages = {EShLangVertex,   EShLangTessControl, EShLangTessEvaluation, EShLangGeometry,
                                   EShLangFragment, EShLangCompute,     EShLangTask,           EShLangMesh,
                                   EShLangRayGen,   EShLangIntersect,   EShLangAnyHit,         EShLangClosestHit,
                                   EShLangMiss,     EShLangCallable};

glslang::EShTargetClientVersion oldest_vulkan(unsigned spirv_minor) {
  if (spirv_minor == 0) return glslang::EShTargetVulkan_1_0;
  if (spirv_minor <= 3) return glslang::EShTargetVulkan_1_1;
  return spirv_minor <= 5 ? glslang::EShTargetVulkan_1_2 : glslang::EShTargetVulkan_1_3;
}

}  // namespace

std::vector<std::uint32_t> compile_glsl(std::string_view source, Stage stage, const CompileOptions& options) {
  static const bool initialized = glslang::InitializeProcess();
  if (!initialized) throw std::runtime_error("glslang did not start");

  const EShLanguage language = kLanguages.at(static_cast<std::size_t>(stage));
  glslang::TShader shader(language);
  const char* text = source.data();
  const int length = static_cast<int>(source.size());
  const char* name = "shader.glsl";
  shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, oldest_vulkan(options.spirv_minor));
  shader.setEnvTarget(glslang::EShTargetSpv, static_cast<glslang::EShTargetLanguageVersion>(
                                                 glslang::EShTargetSpv_1_0 | (options.spirv_minor << 8U)));
  const bool debug = options.debug != DebugInfo::kNames;
  const auto messages =
      static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | (debug ? EShMsgDebugInfo : EShMsgDefault));
  if (!shader.parse(GetDefaultResources(), 450, false, messages)) throw std::runtime_error(shader.getInfoLog());

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(messages)) throw std::runtime_error(program.getInfoLog());

  glslang::SpvOptions output;
  output.generateDebugInfo = debug;
  output.emitNonSemanticShaderDebugInfo = options.debug == DebugInfo::kNonSemantic;
  output.emitNonSemanticShaderDebugSource = options.debug == DebugInfo::kNonSemantic;
  std::vector<std::uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(language), words, &output);
  return words;
}

std::optional<std::vector<std::uint32_t>> spirv_opt(std::span<const std::uint32_t> words) {
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.SetMessageConsumer([](spv_message_level_t, const char*, const spv_position_t&, const char*) {});
  optimizer.RegisterPerformancePasses();
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  std::vector<std::uint32_t> optimized;
  if (!optimizer.Run(words.data(), words.size(), &optimized, options)) return std::nullopt;
  return optimized;
}

}  // namespace whittle::test
