# Some tests call the layer's code that describes create infos, and the command line's that rebuilds them.
add_library(whittle_layer_parts STATIC $<TARGET_OBJECTS:whittle_layer_objects>)
target_link_libraries(whittle_layer_parts PUBLIC whittle_core)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
whittle_add_test(verdicts SOURCES ${sources} ${PROJECT_SOURCE_DIR}/cli/replaying/builder.cpp
  LIBRARIES whittle_incident_fixture whittle_cli_support whittle_layer_parts)
