if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_compile_definitions(WHITTLE_SANITIZED)
endif()

# A driver that compiles nothing and records everything. Tests link it too, to steer it and to read its records.
add_library(whittle_recording_driver SHARED recording_driver.cpp)
target_link_libraries(whittle_recording_driver PUBLIC Vulkan::Headers PRIVATE Vulkan::UtilityHeaders)
target_compile_options(whittle_recording_driver PRIVATE -O0)
set_target_properties(whittle_recording_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
set(driver_manifest ${CMAKE_CURRENT_BINARY_DIR}/recording_driver.json)
file(GENERATE OUTPUT ${driver_manifest} CONTENT [[{
  "file_format_version": "1.0.0",
  "ICD": {"library_path": "$<TARGET_FILE:whittle_recording_driver>", "api_version": "1.4.309"}
}]])

# The layer again, around an optimizer that fails on demand. The real one holds no such code.
set(faulty ${CMAKE_CURRENT_BINARY_DIR}/faulty)
whittle_add_layer(whittle_faulty_layer faulty_optimizer.cpp)
set_target_properties(whittle_faulty_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${faulty}/lib)
whittle_add_manifests(whittle_faulty_layer ${faulty}/share ../../../lib)

add_library(whittle_layer_fixture STATIC fixture.cpp)
target_include_directories(whittle_layer_fixture PUBLIC ..)
target_link_libraries(whittle_layer_fixture
  PUBLIC whittle_test_support whittle_recording_driver whittle_core GTest::gmock
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(whittle_layer_fixture PRIVATE -O0)
target_compile_definitions(whittle_layer_fixture PRIVATE
  BUILD_FOLDER="${PROJECT_BINARY_DIR}" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  FAULTY_FOLDER="${faulty}" DRIVER_MANIFEST="${driver_manifest}")
add_dependencies(whittle_layer_fixture whittle_layer whittle_faulty_layer)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
whittle_add_test(layer SOURCES ${sources} LIBRARIES whittle_layer_fixture ${CMAKE_DL_LIBS})
target_compile_definitions(layer_tests PRIVATE
  LAYER_LIBRARY="$<TARGET_FILE:whittle_layer>" DESCRIBE="$<TARGET_FILE:whittle_describe>"
  SETTINGS_PAGE="${PROJECT_SOURCE_DIR}/docs/settings.md")

# The layer's way of running the validator replaces operator new and wraps the parser, so it has a program of its own.
add_library(whittle_quick_check STATIC $<TARGET_OBJECTS:whittle_layer_objects>)
target_link_libraries(whittle_quick_check PUBLIC whittle_core)
target_link_options(whittle_quick_check INTERFACE LINKER:--wrap=spvBinaryParse LINKER:--undefined=__wrap_spvBinaryParse)
whittle_add_test(quick_check SOURCES quick_check/quick_check_test.cpp LIBRARIES whittle_quick_check whittle_test_support)
