file(GLOB sources CONFIGURE_DEPENDS *.cpp fuzz/*.cpp)
whittle_add_test(optimizer SOURCES ${sources}
  LIBRARIES whittle_test_support Whittle::optimizer Whittle::validate SPIRV-Headers::SPIRV-Headers Threads::Threads)
# verify_test.cpp hands the verifier faults that the optimizer does not make.
target_include_directories(optimizer_tests PRIVATE ${PROJECT_SOURCE_DIR}/optimizer ${PROJECT_BINARY_DIR}/optimizer)
target_precompile_headers(optimizer_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/harness.h)
