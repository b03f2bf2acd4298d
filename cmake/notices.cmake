# The licence notices of the libraries whose code is linked into Whittle's files. They are taken from where the
# libraries are installed, so that they match the versions used.
set(WHITTLE_NOTICE_DIR "" CACHE PATH "A folder with LIBRARY/copyright for libraries that are not Debian's packages")

set(notice_folder ${CMAKE_INSTALL_DOCDIR}/notices)
set(WHITTLE_MISSING_NOTICES)
set(notice_texts)

# whittle_install_notice(LIBRARY PACKAGE...) installs the notice of the first of those Debian packages that has one.
function(whittle_install_notice library)
  set(names ${library} ${ARGN})
  list(TRANSFORM names APPEND /copyright)
  find_file(notice NAMES ${names} HINTS ${WHITTLE_NOTICE_DIR} PATH_SUFFIXES share/doc NO_CACHE)
  if(NOT notice)
    list(APPEND WHITTLE_MISSING_NOTICES ${library})
    return(PROPAGATE WHITTLE_MISSING_NOTICES)
  endif()
  file(REAL_PATH ${notice} notice)
  install(FILES ${notice} DESTINATION ${notice_folder} RENAME ${library}.txt)
  # Debian's notices refer to the whole texts of common licences, which a tarball must bring along.
  file(READ ${notice} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z]+(-[0-9](\\.[0-9])?)?" referred "${text}")
  list(APPEND notice_texts ${referred})
  return(PROPAGATE notice_texts)
endfunction()

whittle_install_notice(SPIRV-Headers spirv-headers)
whittle_install_notice(SPIRV-Tools spirv-tools-dev spirv-tools)
whittle_install_notice(Vulkan-Headers libvulkan-dev)
whittle_install_notice(Vulkan-Utility-Libraries vulkan-utility-libraries-dev)
whittle_install_notice(CLI11 libcli11-dev)
whittle_install_notice(fmt libfmt-dev)
whittle_install_notice(nlohmann-json nlohmann-json3-dev)
whittle_install_notice(RapidJSON rapidjson-dev)
whittle_install_notice(xxHash libxxhash-dev)
whittle_install_notice(GCC-runtime libstdc++6)

list(REMOVE_DUPLICATES notice_texts)
foreach(text IN LISTS notice_texts)
  cmake_path(GET text FILENAME name)
  file(REAL_PATH ${text} text)
  install(FILES ${text} DESTINATION ${notice_folder}/common-licenses RENAME ${name} OPTIONAL)
endforeach()
