find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# The suites that the tsan preset builds: those of the code that runs on other people's threads.
add_custom_target(thread_tests)

# whittle_add_test(NAME SOURCES ... [LIBRARIES ...]) builds a GoogleTest program whose cases carry the label NAME.
function(whittle_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Optimizing test code, and parsing GoogleTest once a file, would each double the build's time.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_precompile_headers(${name}_tests PRIVATE <gtest/gtest.h> <gmock/gmock.h>)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${name} TIMEOUT 900)
  if(name MATCHES "^(layer|optimizer)$")
    add_dependencies(thread_tests ${name}_tests)
  endif()
endfunction()

# Each folder is a suite, apart from support/, which the suites share.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
