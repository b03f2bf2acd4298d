file(GLOB sources CONFIGURE_DEPENDS *.cpp)
whittle_add_test(cli SOURCES ${sources} LIBRARIES whittle_test_layer whittle_cli_support)
target_compile_definitions(cli_tests PRIVATE WHITTLE_BIN="${PROJECT_BINARY_DIR}/bin")
add_dependencies(cli_tests whittle whittle-bench sample-compute)
