# What the layer and the command line share. It knows no device and no hook.
add_compile_options(-ffunction-sections -fdata-sections)

# The lower half, which the manifest generator and the tests' helpers use by itself.
file(GLOB sources CONFIGURE_DEPENDS system/*.cpp text/*.cpp settings/*.cpp)
add_library(whittle_basics STATIC ${sources})
target_include_directories(whittle_basics PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(whittle_basics SYSTEM PRIVATE ${xxHash_INCLUDE_DIRS} ${WHITTLE_RAPIDJSON_DIR})
target_link_libraries(whittle_basics PUBLIC Whittle::optimizer fmt::fmt-header-only Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(whittle_basics PUBLIC WHITTLE_VERSION="${PROJECT_VERSION}")

# The registry must be the one that the headers were made from.
find_file(WHITTLE_REGISTRY vk.xml HINTS ${vulkan_include_folders} PATH_SUFFIXES ../share/vulkan/registry ../registry
  NO_DEFAULT_PATH NO_CACHE NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/structures/generate_structures.py)
add_custom_command(OUTPUT structures.inc COMMAND Python3::Interpreter ${generator} ${WHITTLE_REGISTRY} structures.inc
  DEPENDS ${generator} ${WHITTLE_REGISTRY} VERBATIM)
get_directory_property(grammar_folder DIRECTORY ${PROJECT_SOURCE_DIR}/optimizer DEFINITION WHITTLE_GRAMMAR_DIR)
set(provider_inputs ${CMAKE_CURRENT_SOURCE_DIR}/structures/generate_providers.py ${WHITTLE_REGISTRY}
  ${grammar_folder}/spirv.core.grammar.json)
add_custom_command(OUTPUT providers.inc COMMAND Python3::Interpreter -B ${provider_inputs} providers.inc
  DEPENDS ${generator} ${provider_inputs} VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS shaders/*.cpp structures/*.cpp formats/*.cpp)
add_library(whittle_core STATIC ${sources} structures.inc providers.inc)
target_include_directories(whittle_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(whittle_core PUBLIC whittle_basics Whittle::validate SPIRV-Headers::SPIRV-Headers Vulkan::Headers
  Vulkan::UtilityHeaders nlohmann_json::nlohmann_json)
