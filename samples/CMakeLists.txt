# Plain Vulkan helpers, shared by the samples, the tests and the benchmarks. They know nothing of the layer.
add_library(sample_gpu STATIC gpu/compute.cpp gpu/device.cpp gpu/graphics.cpp gpu/resources.cpp gpu/shader.cpp)
target_include_directories(sample_gpu PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sample_gpu PUBLIC Vulkan::Headers Vulkan::Vulkan PRIVATE Vulkan::UtilityHeaders)
