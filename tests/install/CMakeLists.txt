# Another project cannot link a sanitized library without the same flags, and nobody installs one.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  return()
endif()
whittle_add_test(install SOURCES folders_test.cpp install_test.cpp LIBRARIES whittle_test_support)
target_compile_definitions(install_tests PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}"
  CMAKE="${CMAKE_COMMAND}" CPACK="${CMAKE_CPACK_COMMAND}" GENERATOR="${CMAKE_GENERATOR}")
add_dependencies(install_tests whittle sample-compute)
