# Incidents are read and written by the layer's own code. From an archive, only what is used gets linked.
add_library(whittle_layer_parts STATIC $<TARGET_OBJECTS:whittle_layer_objects>)
target_link_libraries(whittle_layer_parts PUBLIC whittle_common Whittle::validate Vulkan::Headers Vulkan::UtilityHeaders)
target_link_libraries(whittle PRIVATE whittle_layer_parts ${CMAKE_DL_LIBS})
