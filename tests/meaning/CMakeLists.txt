add_executable(random-programs
  random/expressions.cpp random/generator.cpp random/grammar.cpp random/main.cpp random/trial.cpp)
target_link_libraries(random-programs
  PRIVATE whittle_test_support Whittle::optimizer Whittle::validate SPIRV-Headers::SPIRV-Headers CLI11::CLI11 fmt::fmt)
target_compile_options(random-programs PRIVATE -O0)
set_target_properties(random-programs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME RandomPrograms.KeepTheirMeaning COMMAND random-programs)
set_tests_properties(RandomPrograms.KeepTheirMeaning PROPERTIES LABELS meaning TIMEOUT 900)
