find_package(Python3 REQUIRED COMPONENTS Interpreter)
get_target_property(spirv_include_folders SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
find_path(WHITTLE_GRAMMAR_DIR spirv.core.grammar.json
  HINTS ${spirv_include_folders} PATH_SUFFIXES spirv/unified1 NO_DEFAULT_PATH NO_CACHE NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_custom_command(OUTPUT grammar_tables.inc newer_names.h
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/words/generate_grammar.py ${WHITTLE_GRAMMAR_DIR} .
  DEPENDS words/generate_grammar.py ${WHITTLE_GRAMMAR_DIR}/spirv.core.grammar.json VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
list(FILTER sources EXCLUDE REGEX "/validate/[^/]*$")
add_library(whittle_optimizer STATIC ${sources} grammar_tables.inc newer_names.h)
target_include_directories(whittle_optimizer PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
add_library(Whittle::optimizer ALIAS whittle_optimizer)
set_target_properties(whittle_optimizer PROPERTIES EXPORT_NAME optimizer)
target_compile_features(whittle_optimizer PUBLIC cxx_std_20)
target_include_directories(whittle_optimizer
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(whittle_optimizer PRIVATE $<BUILD_INTERFACE:SPIRV-Headers::SPIRV-Headers>)
target_compile_options(whittle_optimizer PRIVATE $<$<CONFIG:Release>:-O3>)
