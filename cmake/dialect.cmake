# Makes lib/opsmith from src/dialects/<name>: the runtime that programs under test link, and the headers that
# they include. opsmith finds that folder from its own place, so the two can be moved together.
function(opsmith_dialect name)
  set(folder ${PROJECT_SOURCE_DIR}/src/dialects/${name})
  set(support ${PROJECT_BINARY_DIR}/lib/opsmith)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/runtime/*.cc)
  add_library(opsmith_${name} SHARED ${sources})
  target_include_directories(opsmith_${name} PRIVATE ${folder} ${folder}/include)
  target_link_libraries(opsmith_${name} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,machine>" ${CMAKE_DL_LIBS})
  opsmith_precompile(opsmith_${name})
  target_link_options(opsmith_${name} PRIVATE -Wl,--no-undefined)
  set_target_properties(opsmith_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${support})

  set(forwarding ${PROJECT_BINARY_DIR}/forwarding/${name})
  opsmith_forwarding_headers(${folder}/forwarded_headers.txt ${forwarding})
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folder}/include/*)
  # The list is rewritten when a header goes, which no time stamp would show.
  file(CONFIGURE OUTPUT ${forwarding}.list CONTENT "${headers}")
  set(shared ${PROJECT_SOURCE_DIR}/src/machine/element.h ${PROJECT_SOURCE_DIR}/src/base/small_float.h)
  add_custom_command(
    OUTPUT ${forwarding}.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${support}/include
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${forwarding} ${folder}/include ${support}/include
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/src/machine/element.h ${support}/include/machine/element.h
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/src/base/small_float.h ${support}/include/base/small_float.h
    COMMAND ${CMAKE_COMMAND} -E touch ${forwarding}.stamp
    DEPENDS ${headers} ${shared} ${forwarding}.list ${folder}/forwarded_headers.txt
    COMMENT "Gathering the headers of ${name}")
  add_custom_target(${name} DEPENDS ${forwarding}.stamp opsmith_${name})

  install(TARGETS opsmith_${name} LIBRARY DESTINATION lib/opsmith)
  install(DIRECTORY ${support}/include DESTINATION lib/opsmith)
endfunction()

# Each line of the list is "ours: theirs theirs...". Each of theirs becomes a header that includes ours.
function(opsmith_forwarding_headers list folder)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(REMOVE_RECURSE ${folder})
  file(STRINGS ${list} lines REGEX "^[^#]")
  foreach(line ${lines})
    string(REGEX MATCHALL "[^: ]+" paths ${line})
    list(POP_FRONT paths target)
    foreach(path ${paths})
      string(REGEX REPLACE "^basic_api/" "" short_path ${path})
      file(WRITE ${folder}/${path} "#include <${target}>\n")
      file(WRITE ${folder}/${short_path} "#include <${target}>\n")
    endforeach()
  endforeach()
endfunction()

# The libraries of the sanitizers that the runtime is built with, as a list of C++ strings.
function(opsmith_sanitizer_libraries result)
  set(libraries "")
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=[^ ]*address")
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE path
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(libraries "\"${path}\"")
  endif()
  set(${result} "${libraries}" PARENT_SCOPE)
endfunction()
