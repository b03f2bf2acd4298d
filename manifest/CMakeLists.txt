# The manifests and docs/settings.md are made from the table in core/settings/settings_table.cpp.
include(GNUInstallDirs)
add_executable(whittle_describe describe.cpp)
target_link_libraries(whittle_describe PRIVATE whittle_basics Vulkan::Headers nlohmann_json::nlohmann_json)
target_compile_options(whittle_describe PRIVATE -O0)
set_target_properties(whittle_describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# whittle_add_manifests(LAYER SHARE PATH) makes LAYER's build also write its two manifests under SHARE/vulkan.
# PATH leads from either manifest to the library's folder. Older loaders, such as 1.3.239, ignore VK_INSTANCE_LAYERS for an
# implicit layer, hence the explicit manifest of the same name.
function(whittle_add_manifests layer share path)
  foreach(kind implicit explicit)
    set(folder ${share}/vulkan/${kind}_layer.d)
    add_custom_command(OUTPUT ${folder}/VkLayer_whittle.json
      COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
      COMMAND whittle_describe ${kind} ${folder}/VkLayer_whittle.json ${path}/$<TARGET_FILE_NAME:${layer}>
      DEPENDS whittle_describe VERBATIM)
    list(APPEND manifests ${folder}/VkLayer_whittle.json)
  endforeach()
  string(MD5 suffix ${share})
  add_custom_target(manifests_${suffix} DEPENDS ${manifests})
  add_dependencies(${layer} manifests_${suffix})
endfunction()

# The copies under share/whittle are for `whittle run`, which must show the loader this layer and no other.
whittle_add_manifests(whittle_layer ${PROJECT_BINARY_DIR}/share ../../../lib)
whittle_add_manifests(whittle_layer ${PROJECT_BINARY_DIR}/share/whittle ../../../../lib)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_DATADIR}/vulkan/implicit_layer.d
  OUTPUT_VARIABLE installed_path)
whittle_add_manifests(whittle_layer ${CMAKE_CURRENT_BINARY_DIR}/install ${installed_path})
whittle_add_manifests(whittle_layer ${CMAKE_CURRENT_BINARY_DIR}/install/whittle ../${installed_path})
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/install/ DESTINATION ${CMAKE_INSTALL_DATADIR})

add_custom_target(update-settings-doc COMMAND whittle_describe page ${PROJECT_SOURCE_DIR}/docs/settings.md VERBATIM)
