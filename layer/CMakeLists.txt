# All of the layer but run_optimizer.cpp, which the tests replace with a faulty one.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(whittle_layer_objects OBJECT ${sources})
target_link_libraries(whittle_layer_objects PUBLIC whittle_core Vulkan::LayerSettings)
target_compile_definitions(whittle_layer_objects PUBLIC VK_NO_PROTOTYPES)
target_compile_options(whittle_layer_objects PRIVATE -ffunction-sections -fdata-sections)
target_include_directories(whittle_layer_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

find_file(WHITTLE_VULKAN_HEADER vulkan/vulkan_core.h HINTS ${vulkan_include_folders} NO_DEFAULT_PATH NO_CACHE
  NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_custom_command(OUTPUT structure_sizes.inc
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/create_infos/generate_structure_sizes.py ${WHITTLE_VULKAN_HEADER}
    structure_sizes.inc
  DEPENDS create_infos/generate_structure_sizes.py ${WHITTLE_VULKAN_HEADER} VERBATIM)
target_sources(whittle_layer_objects PRIVATE structure_sizes.inc)

# A game may bring an older C++ runtime of its own, so the layer has a private one. Sanitizers need the shared one.
string(FIND "${CMAKE_CXX_FLAGS}" -fsanitize sanitizer_flag)
set(WHITTLE_PRIVATE_RUNTIME $<EQUAL:${sanitizer_flag},-1> CACHE INTERNAL "")
target_compile_definitions(whittle_layer_objects PRIVATE WHITTLE_PRIVATE_RUNTIME=${WHITTLE_PRIVATE_RUNTIME})

# whittle_add_layer(TARGET SOURCE) links the layer's library, with the run_optimizer() in SOURCE.
function(whittle_add_layer target source)
  add_library(${target} MODULE ${source})
  target_link_libraries(${target} PRIVATE whittle_layer_objects)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/loader/exports.map)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME VkLayer_whittle LINK_DEPENDS ${exports})
  # The cache is keyed on the build id. The library stays in memory once loaded, because each unloading would leak the
  # private C++ runtime's emergency pool, and the application's threads may still own scratch memory from it.
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${exports} LINKER:--build-id=sha1 LINKER:--gc-sections LINKER:--as-needed
    LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit LINKER:--wrap=__gxx_personality_v0 LINKER:--wrap=spvBinaryParse
    "$<${WHITTLE_PRIVATE_RUNTIME}:-static-libstdc++;-static-libgcc;LINKER:--no-undefined>")
endfunction()

whittle_add_layer(whittle_layer run_optimizer.cpp)
install(TARGETS whittle_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
