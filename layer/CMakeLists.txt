include(GNUInstallDirs)
add_subdirectory(common)

# All of the layer but run_optimizer.cpp, which the tests replace with a faulty one.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/layer/(common/[^/]*|run_optimizer.cpp)$")
add_library(whittle_layer_objects OBJECT ${sources})
target_link_libraries(whittle_layer_objects PUBLIC
  whittle_common Whittle::optimizer Whittle::validate SPIRV-Headers::SPIRV-Headers
  Vulkan::Headers Vulkan::UtilityHeaders Vulkan::LayerSettings Vulkan::SafeStruct
  fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(whittle_layer_objects PUBLIC VK_NO_PROTOTYPES WHITTLE_VERSION="${PROJECT_VERSION}")
target_compile_options(whittle_layer_objects PRIVATE -ffunction-sections -fdata-sections)
include(incidents/structures.cmake)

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
    LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit)
  # A game may bring an older C++ runtime of its own. Sanitizers need the shared one.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
  endif()
endfunction()

whittle_add_layer(whittle_layer run_optimizer.cpp)
install(TARGETS whittle_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
