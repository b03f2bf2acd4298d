whittle_add_test(samples SOURCES samples_test.cpp LIBRARIES whittle_test_layer PNG::PNG)
target_compile_definitions(samples_tests PRIVATE
  RENDERER="$<TARGET_FILE:sample-renderer>" COMPUTE="$<TARGET_FILE:sample-compute>")
add_dependencies(samples_tests sample-renderer sample-compute)
