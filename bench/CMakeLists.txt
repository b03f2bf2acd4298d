find_package(benchmark CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(whittle-bench ${sources})
target_link_libraries(whittle-bench PRIVATE whittle_cli_main whittle_test_support benchmark::benchmark)
add_dependencies(whittle-bench whittle)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(whittle-bench PRIVATE WHITTLE_SANITIZED)
endif()
