add_library(whittle_validate STATIC novelty.cpp validate.cpp)
add_library(Whittle::validate ALIAS whittle_validate)
target_include_directories(whittle_validate PUBLIC include)
target_link_libraries(whittle_validate PUBLIC SPIRV-Tools-static PRIVATE Whittle::optimizer SPIRV-Headers::SPIRV-Headers)
