function(add_meaning_tool name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Whittle::validate fmt::fmt)
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

function(add_meaning_run name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS meaning TIMEOUT 900)
endfunction()

add_meaning_tool(random-programs
  random/expressions.cpp random/generator.cpp random/grammar.cpp random/main.cpp random/trial.cpp)
target_link_libraries(random-programs
  PRIVATE whittle_test_support Whittle::optimizer SPIRV-Headers::SPIRV-Headers CLI11::CLI11)
add_meaning_run(RandomPrograms.KeepTheirMeaning random-programs)

add_meaning_tool(run-cases run_cases.cpp)
target_link_libraries(run-cases PRIVATE whittle_test_layer)
add_meaning_run(Cases.OwnGiveTheirWords run-cases ${CMAKE_CURRENT_SOURCE_DIR}/cases)
if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/../shared/cases)
  add_meaning_run(Cases.SharedGiveTheirWords run-cases ${PROJECT_SOURCE_DIR}/../shared/cases)
endif()

whittle_add_test(meaning
  SOURCES control_flow/control_flow_test.cpp control_flow/graph.cpp control_flow/interpreter.cpp control_flow/program.cpp
    folding/folding_test.cpp folding/modules.cpp folding/operations.cpp folding/reference.cpp
    fragments_test.cpp run_cases_test.cpp
  LIBRARIES whittle_test_layer Whittle::optimizer Whittle::validate SPIRV-Headers::SPIRV-Headers fmt::fmt)
target_compile_definitions(meaning_tests PRIVATE RUN_CASES="$<TARGET_FILE:run-cases>")
add_dependencies(meaning_tests run-cases)
