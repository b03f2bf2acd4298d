if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_compile_definitions(WHITTLE_SANITIZED)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
whittle_add_test(ab SOURCES ${sources} ${PROJECT_SOURCE_DIR}/layer/measure/pixmap.cpp
  LIBRARIES whittle_layer_fixture nlohmann_json::nlohmann_json PNG::PNG fmt::fmt-header-only ${CMAKE_DL_LIBS})
target_compile_definitions(ab_tests PRIVATE
  WHITTLE_BIN="${PROJECT_BINARY_DIR}/bin" AB_TESTS="${CMAKE_CURRENT_SOURCE_DIR}"
  SAMPLE_SHADERS="${PROJECT_BINARY_DIR}/samples/shaders")
add_dependencies(ab_tests whittle sample-compute sample-renderer)
