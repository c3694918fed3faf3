# Makes src/<name> a library. Its include path holds a link to that folder alone, so a file can
# include only its own layer and those that the layer links.
function(opsmith_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cc)
  add_library(${name} STATIC ${sources})
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${name} ${view}/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${view})
  target_link_libraries(${name} ${ARGN})
  opsmith_precompile(${name})
endfunction()

# Parsing the standard headers is about half of a build. The lint preset goes without, so that a missing include
# still shows. Further arguments are more headers.
function(opsmith_precompile target)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  if(count GREATER 4)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <chrono> <filesystem> <functional> <map>
                              <memory> <mutex> <optional> <set> <span> <string> <vector> <fmt/core.h> ${ARGN})
  endif()
endfunction()

# Lets a layer write `#include "<file name>.inc"` where it wants a text file as a string literal.
function(opsmith_embed layer path)
  set(source ${PROJECT_SOURCE_DIR}/${path})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  cmake_path(GET source FILENAME name)
  set(folder ${PROJECT_BINARY_DIR}/embedded/${layer})
  file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${layer} PRIVATE ${folder})
endfunction()
