# The package file for the SPIRV-Tools library that the scripts in scripts/dependencies put into a prefix.
get_filename_component(spirv_tools_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET SPIRV-Tools-static)
  add_library(SPIRV-Tools-static STATIC IMPORTED)
  set_target_properties(SPIRV-Tools-static PROPERTIES
    IMPORTED_LOCATION "${spirv_tools_prefix}/lib/libSPIRV-Tools.a"
    INTERFACE_INCLUDE_DIRECTORIES "${spirv_tools_prefix}/include")
endif()
