# What subcommands share; the benchmarks use it too.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(whittle_cli_support STATIC ${support_sources})
target_link_libraries(whittle_cli_support PUBLIC whittle_core)

add_library(whittle_cli_main STATIC main.cpp)
target_link_libraries(whittle_cli_main PUBLIC whittle_cli_support PRIVATE CLI11::CLI11)

# Subcommands register themselves, so every source in another folder is simply linked in.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(REMOVE_ITEM sources ${support_sources})
add_executable(whittle program.cpp ${sources})
target_link_libraries(whittle PRIVATE whittle_cli_main ${CMAKE_DL_LIBS})
add_dependencies(whittle whittle_layer)

# A folder that needs more than sources (a library, a generated file) says so in a CMake file of its own.
file(GLOB extensions CONFIGURE_DEPENDS */*.cmake)
foreach(extension IN LISTS extensions)
  include(${extension})
endforeach()
