# The optimizer's CMake package and, in a full build, the command line and the packages. The layer and its manifests
# are installed by their own folders.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Whittle)
install(TARGETS whittle_optimizer EXPORT Whittle)
install(DIRECTORY optimizer/include/ TYPE INCLUDE)
# The library depends on no other package, so its exported target is the whole configuration.
install(EXPORT Whittle NAMESPACE Whittle:: FILE WhittleConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(WhittleConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/WhittleConfigVersion.cmake DESTINATION ${package_folder})

if(NOT TARGET whittle)
  return()
endif()
install(TARGETS whittle)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)
include(cmake/notices.cmake)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME whittle)
set(CPACK_PACKAGE_VENDOR "The Whittle project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION
  "Shortens shader compilation in any Vulkan program that is started with WHITTLE=1.
Includes the whittle command, and the optimizer as a static C++ library.")
string(TOLOWER whittle-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan1)
set(CPACK_WHITTLE_MISSING_NOTICES ${WHITTLE_MISSING_NOTICES})
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/require-notices.cmake)
include(CPack)
