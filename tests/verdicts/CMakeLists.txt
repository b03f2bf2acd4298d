add_library(whittle_incident_fixture STATIC ../incidents/fixture.cpp)
target_link_libraries(whittle_incident_fixture PUBLIC whittle_layer_fixture)
target_compile_options(whittle_incident_fixture PRIVATE -O0)
target_compile_definitions(whittle_incident_fixture PUBLIC WHITTLE_BIN="${PROJECT_BINARY_DIR}/bin"
  PROGRAM="$<TARGET_FILE:incident-program>" MARKED_DRIVER="${PROJECT_BINARY_DIR}/tests/incidents/marked_driver.json"
  STORED_FORMATS="${PROJECT_SOURCE_DIR}/tests/formats")
add_dependencies(whittle_incident_fixture whittle whittle_marked_driver incident-program)

# Some tests call the code that describes create infos and the code that rebuilds them, and the former needs the layer.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
whittle_add_test(verdicts
  SOURCES ${sources} ${PROJECT_SOURCE_DIR}/cli/incidents/builder.cpp ${PROJECT_SOURCE_DIR}/layer/run_optimizer.cpp
  LIBRARIES whittle_incident_fixture whittle_cli_support whittle_layer_parts Vulkan::LayerSettings Vulkan::SafeStruct)
