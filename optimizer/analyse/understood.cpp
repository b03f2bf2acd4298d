#include "analyse/understood.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <string_view>

namespace whittle::optimizer {
namespace {

// Extensions whose instructions name all that they depend on, and that add no structure to a module.
// Each name has a space on both sides.
constexpr std::string_view kExtensions =
    " AMD_gcn_shader AMD_gpu_shader_half_float AMD_gpu_shader_half_float_fetch AMD_gpu_shader_int16 AMD_shader_ballot"
    " AMD_shader_early_and_late_fragment_tests AMD_shader_explicit_vertex_parameter AMD_shader_fragment_mask"
    " AMD_shader_image_load_store_lod AMD_shader_trinary_minmax AMD_texture_gather_bias_lod"
    " ARM_cooperative_matrix_layouts ARM_core_builtins ARM_tensors EXT_cooperative_matrix_maintenance1"
    " EXT_demote_to_helper_invocation EXT_descriptor_heap EXT_descriptor_indexing EXT_float8"
    " EXT_fragment_fully_covered EXT_fragment_invocation_density EXT_fragment_shader_interlock EXT_long_vector"
    " EXT_mesh_shader EXT_ocp_microscaling_types EXT_opacity_micromap EXT_physical_storage_buffer"
    " EXT_replicated_composites EXT_shader_64bit_indexing EXT_shader_atomic_float16_add EXT_shader_atomic_float_add"
    " EXT_shader_atomic_float_min_max EXT_shader_image_int64 EXT_shader_invocation_reorder EXT_shader_stencil_export"
    " EXT_shader_subgroup_partitioned EXT_shader_tile_image EXT_shader_viewport_index_layer EXT_split_barrier"
    " GOOGLE_decorate_string GOOGLE_hlsl_functionality1 GOOGLE_user_type INTEL_shader_integer_functions2"
    " KHR_16bit_storage KHR_8bit_storage KHR_abort KHR_bfloat16 KHR_compute_shader_derivatives KHR_constant_data"
    " KHR_cooperative_matrix KHR_device_group KHR_expect_assume KHR_float_controls KHR_float_controls2 KHR_fma"
    " KHR_fragment_shader_barycentric KHR_fragment_shading_rate KHR_integer_dot_product KHR_maximal_reconvergence"
    " KHR_multiview KHR_no_integer_wrap_decoration KHR_non_semantic_info KHR_opacity_micromap"
    " KHR_physical_storage_buffer KHR_poison_freeze KHR_post_depth_coverage KHR_quad_control KHR_ray_cull_mask"
    " KHR_ray_query KHR_ray_tracing KHR_ray_tracing_position_fetch KHR_relaxed_extended_instruction"
    " KHR_shader_atomic_counter_ops KHR_shader_ballot KHR_shader_clock KHR_shader_draw_parameters"
    " KHR_storage_buffer_storage_class KHR_subgroup_rotate KHR_subgroup_uniform_control_flow KHR_subgroup_vote"
    " KHR_terminate_invocation KHR_untyped_pointers KHR_variable_pointers KHR_vulkan_memory_model"
    " KHR_workgroup_memory_explicit_layout NVX_multiview_per_view_attributes NV_cluster_acceleration_structure"
    " NV_compute_shader_derivatives NV_cooperative_matrix NV_cooperative_matrix2 NV_cooperative_matrix_decode_vector"
    " NV_cooperative_vector NV_displacement_micromap NV_fragment_shader_barycentric NV_geometry_shader_passthrough"
    " NV_linear_swept_spheres NV_mesh_shader NV_push_constant_bank NV_raw_access_chains NV_ray_tracing"
    " NV_ray_tracing_motion_blur NV_sample_mask_override_coverage NV_shader_atomic_fp16_vector"
    " NV_shader_image_footprint NV_shader_invocation_reorder NV_shader_sm_builtins NV_shader_subgroup_partitioned"
    " NV_shading_rate NV_stereo_view_rendering NV_tensor_addressing NV_viewport_array2 QCOM_bfloat16_muladd"
    " QCOM_cooperative_matrix_conversion QCOM_image_processing QCOM_image_processing2 QCOM_image_processing3"
    " QCOM_multiple_wait_queues QCOM_subgroup_size QCOM_tile_shading VALVE_mixed_float_dot_product ";

}  // namespace

void check_extension(const std::string& name) {
  constexpr std::string_view kPrefix = "SPV_";
  if (!name.starts_with(kPrefix) || name.find(' ') != std::string::npos ||
      kExtensions.find(' ' + name.substr(kPrefix.size()) + ' ') == std::string_view::npos) {
    refuse(Cause::kNotUnderstood, "the extension " + name + " is not understood");
  }
}

void check_capability(Word capability) {
  if (capability == spv::CapabilityKernel || capability == spv::CapabilityAddresses) {
    refuse(Cause::kNotUnderstood, "it is an OpenCL kernel, not a shader");
  }
}

InstructionSet instruction_set(const std::string& name) {
  if (name == "GLSL.std.450") return InstructionSet::kGlsl;
  // Its later versions only add instructions and operands.
  if (name.starts_with("NonSemantic.Shader.DebugInfo.10")) return InstructionSet::kShaderDebug;
  if (name == "OpenCL.DebugInfo.100") return InstructionSet::kOpenClDebug;
  if (name.starts_with("NonSemantic.")) return InstructionSet::kNonSemantic;
  if (!name.starts_with("SPV_AMD_"))
    refuse(Cause::kNotUnderstood, "the instruction set " + name + " is not understood");
  check_extension(name);
  return InstructionSet::kAmd;
}

StepKind kind_of_extended(InstructionSet set, Word instruction) {
  if (set != InstructionSet::kGlsl) return is_debug(set) ? StepKind::kDebug : StepKind::kEffect;
  switch (instruction) {
    case GLSLstd450Modf:
    case GLSLstd450Frexp:
      return StepKind::kEffect;
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset:
      return StepKind::kRemovable;
    default:
      if (instruction == GLSLstd450Bad || instruction >= GLSLstd450Count) {
        refuse(Cause::kNotUnderstood, "unknown GLSL.std.450 instruction " + std::to_string(instruction));
      }
      return StepKind::kPure;
  }
}

}  // namespace whittle::optimizer
