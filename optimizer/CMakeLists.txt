add_library(whittle_optimizer STATIC module.cpp)
add_library(Whittle::optimizer ALIAS whittle_optimizer)
set_target_properties(whittle_optimizer PROPERTIES EXPORT_NAME optimizer)
target_compile_features(whittle_optimizer PUBLIC cxx_std_20)
target_include_directories(whittle_optimizer
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(whittle_optimizer PRIVATE $<BUILD_INTERFACE:SPIRV-Headers::SPIRV-Headers>)
