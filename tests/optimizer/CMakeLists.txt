file(GLOB sources CONFIGURE_DEPENDS *.cpp fuzz/*.cpp)
whittle_add_test(optimizer SOURCES ${sources}
  LIBRARIES whittle_test_support Whittle::optimizer Whittle::validate SPIRV-Headers::SPIRV-Headers Threads::Threads)
target_precompile_headers(optimizer_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/harness.h)
