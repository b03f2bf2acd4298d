# lavapipe, but for shaders that carry one of the marks in marks.h.
add_library(whittle_marked_driver MODULE marked_driver.cpp)
target_link_libraries(whittle_marked_driver PRIVATE Vulkan::Headers Vulkan::UtilityHeaders SPIRV-Headers::SPIRV-Headers
  ${CMAKE_DL_LIBS})
target_compile_options(whittle_marked_driver PRIVATE -O0)
set_target_properties(whittle_marked_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
set(driver_manifest ${CMAKE_CURRENT_BINARY_DIR}/marked_driver.json)
file(GENERATE OUTPUT ${driver_manifest} CONTENT [[{
  "file_format_version": "1.0.0",
  "ICD": {"library_path": "$<TARGET_FILE:whittle_marked_driver>", "api_version": "1.4.309"}
}]])

add_executable(incident-program program.cpp)
add_executable(host-program host_program.cpp)
foreach(program incident-program host-program)
  target_link_libraries(${program} PRIVATE sample_gpu Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_options(${program} PRIVATE -O0)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()

add_library(whittle_incident_fixture STATIC fixture.cpp)
target_link_libraries(whittle_incident_fixture PUBLIC whittle_layer_fixture)
target_compile_options(whittle_incident_fixture PRIVATE -O0)
target_compile_definitions(whittle_incident_fixture PUBLIC WHITTLE_BIN="${PROJECT_BINARY_DIR}/bin"
  PROGRAM="$<TARGET_FILE:incident-program>" MARKED_DRIVER="${driver_manifest}"
  STORED_FORMATS="${PROJECT_SOURCE_DIR}/tests/formats")
add_dependencies(whittle_incident_fixture whittle whittle_marked_driver incident-program)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
whittle_add_test(incidents SOURCES ${sources} LIBRARIES whittle_incident_fixture)
target_compile_definitions(incidents_tests PRIVATE HOST_PROGRAM="$<TARGET_FILE:host-program>"
  $<$<NOT:${WHITTLE_PRIVATE_RUNTIME}>:WHITTLE_SANITIZED>)
add_dependencies(incidents_tests host-program)
