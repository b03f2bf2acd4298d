# A project of its own, which uses Whittle's optimizer as an engine would: with no Vulkan and no SPIRV-Tools.
cmake_minimum_required(VERSION 3.25)
project(Embed LANGUAGES CXX)

set(WHITTLE_GIT_URL "" CACHE STRING "Fetch and build Whittle from here, rather than find an installed one")
set(WHITTLE_GIT_TAG main CACHE STRING "The branch, tag or commit to fetch")

if(WHITTLE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Whittle GIT_REPOSITORY ${WHITTLE_GIT_URL} GIT_TAG ${WHITTLE_GIT_TAG})
  FetchContent_MakeAvailable(Whittle)
else()
  find_package(Whittle 0.1 CONFIG REQUIRED)
endif()

add_executable(embed main.cpp)
target_link_libraries(embed PRIVATE Whittle::optimizer)
