# What the layer and the command line share. No Vulkan, and no shared library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(whittle_common STATIC ${sources})
target_include_directories(whittle_common PUBLIC .. PRIVATE ${xxHash_INCLUDE_DIRS})
target_link_libraries(whittle_common PUBLIC Whittle::optimizer PRIVATE fmt::fmt-header-only)
target_compile_options(whittle_common PRIVATE -ffunction-sections -fdata-sections)
