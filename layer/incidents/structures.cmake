find_package(Python3 REQUIRED COMPONENTS Interpreter)
get_target_property(vulkan_include_folders Vulkan::Headers INTERFACE_INCLUDE_DIRECTORIES)
# The registry must be the one that the headers were made from.
find_file(WHITTLE_REGISTRY vk.xml HINTS ${vulkan_include_folders} PATH_SUFFIXES ../share/vulkan/registry ../registry
  NO_DEFAULT_PATH NO_CACHE NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(generator ${CMAKE_CURRENT_LIST_DIR}/generate_structures.py)
add_custom_command(OUTPUT structures.inc COMMAND Python3::Interpreter ${generator} ${WHITTLE_REGISTRY} structures.inc
  DEPENDS ${generator} ${WHITTLE_REGISTRY} VERBATIM)
target_sources(whittle_layer_objects PRIVATE structures.inc)
target_include_directories(whittle_layer_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
