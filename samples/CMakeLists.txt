# Plain Vulkan helpers, shared by the samples, the tests and the benchmarks. They know nothing of the layer.
add_library(sample_gpu STATIC gpu/compute.cpp gpu/device.cpp gpu/graphics.cpp gpu/resources.cpp gpu/shader.cpp)
target_include_directories(sample_gpu PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sample_gpu PUBLIC Vulkan::Headers Vulkan::Vulkan PRIVATE Vulkan::UtilityHeaders)

set(shader_folder ${CMAKE_CURRENT_BINARY_DIR}/shaders)
whittle_add_shaders(sample_shaders DIRECTORY ${shader_folder}
  SOURCES compute/filter.comp renderer/shaders/material.frag renderer/shaders/mesh.vert)

function(add_sample name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE sample_gpu CLI11::CLI11 fmt::fmt ${arg_LIBRARIES})
  target_compile_definitions(${name} PRIVATE SAMPLE_SHADERS="${shader_folder}")
  add_dependencies(${name} sample_shaders)
endfunction()

add_sample(sample-compute SOURCES compute/main.cpp LIBRARIES PkgConfig::xxHash)
add_sample(sample-renderer
  SOURCES renderer/assets.cpp renderer/main.cpp renderer/materials.cpp renderer/renderer.cpp renderer/scene.cpp
  LIBRARIES PNG::PNG)
# Optimizing the argument parser would take most of the samples' build time.
set_source_files_properties(compute/main.cpp renderer/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
