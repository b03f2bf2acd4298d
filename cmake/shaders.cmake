find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)

# whittle_add_shaders(TARGET DIRECTORY dir SOURCES a.frag ... [FLAGS ...]) compiles each source to dir/a.frag.spv.
function(whittle_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" DIRECTORY "SOURCES;FLAGS")
  file(MAKE_DIRECTORY ${arg_DIRECTORY})
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME name)
    set(output ${arg_DIRECTORY}/${name}.spv)
    set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${target}.${name}.d)
    add_custom_command(OUTPUT ${output}
      COMMAND ${GLSLANG} -V --quiet ${arg_FLAGS} --depfile ${depfile} -o ${output} ${source}
      DEPENDS ${source} DEPFILE ${depfile} VERBATIM)
    list(APPEND outputs ${output})
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()
