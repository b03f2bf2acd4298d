find_package(glslang CONFIG REQUIRED)

# glslang links the system's SPIRV-Tools, which may be older than the one that Whittle links. A shared library that
# hides both lets the two versions live in one process.
add_library(whittle_test_compiler SHARED compiler.cpp)
target_include_directories(whittle_test_compiler PRIVATE include)
target_link_libraries(whittle_test_compiler
  PRIVATE glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits SPIRV-Tools-opt)
target_link_options(whittle_test_compiler PRIVATE LINKER:--exclude-libs,ALL)
# glslang is built without the type information that this check needs.
target_compile_options(whittle_test_compiler PRIVATE -fno-sanitize=vptr)
set_target_properties(whittle_test_compiler PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

add_library(whittle_test_support STATIC files.cpp lavapipe.cpp process.cpp)
target_include_directories(whittle_test_support PUBLIC include)
target_link_libraries(whittle_test_support PUBLIC sample_gpu whittle_test_compiler whittle_basics)
target_compile_options(whittle_test_support PRIVATE -O0)

add_library(whittle_test_layer STATIC layer.cpp)
target_link_libraries(whittle_test_layer PUBLIC whittle_test_support PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(whittle_test_layer PRIVATE WHITTLE_SHARE="${PROJECT_BINARY_DIR}/share")
target_compile_options(whittle_test_layer PRIVATE -O0)
add_dependencies(whittle_test_layer whittle_layer)
