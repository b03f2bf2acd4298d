file(GLOB sources CONFIGURE_DEPENDS *.cpp)
whittle_add_test(recordings SOURCES ${sources} LIBRARIES whittle_incident_fixture whittle_core)
