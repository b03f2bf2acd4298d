find_package(ZLIB REQUIRED)
target_link_libraries(whittle PRIVATE PNG::PNG ZLIB::ZLIB)

# The page's sources become string constants, so that the program needs no files beside it.
set(page ${CMAKE_CURRENT_LIST_DIR}/page)
set(page_scripts ${page}/elements.js ${page}/overview.js ${page}/pipelines.js ${page}/main.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page}/page.html ${page}/page.css ${page_scripts})
file(READ ${page}/page.html page_html)
file(READ ${page}/page.css page_style)
set(page_script)
foreach(script IN LISTS page_scripts)
  file(READ ${script} text)
  string(APPEND page_script "${text}")
endforeach()
file(CONFIGURE OUTPUT generated/page_parts.h @ONLY CONTENT [[
#pragma once
inline constexpr const char* kPageHtml = R"page(@page_html@)page";
inline constexpr const char* kPageStyle = R"page(@page_style@)page";
inline constexpr const char* kPageScript = R"page(@page_script@)page";
]])
set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/page.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
