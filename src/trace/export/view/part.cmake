find_program(ZONETRACE_ESBUILD esbuild DOC "Bundles the viewer's modules")
if(NOT ZONETRACE_ESBUILD)
  message(FATAL_ERROR "esbuild, which bundles the viewer, is not on the PATH. Install the package esbuild from Debian, "
                      "Ubuntu or conda-forge, or name the program in ZONETRACE_ESBUILD.")
endif()

set(viewer ${zonetrace_SOURCE_DIR}/viewer)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/viewer_sources.cpp)
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS ${viewer}/src/*.js ${viewer}/style/*.css)
add_custom_command(OUTPUT ${embedded}
                   COMMAND ${CMAKE_COMMAND} -DESBUILD=${ZONETRACE_ESBUILD} -DVIEWER=${viewer} -DOUTPUT=${embedded}
                           -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
                   DEPENDS ${viewer_sources} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
                   COMMENT "Embedding the viewer"
                   VERBATIM)
# A library of its own, so that clang-tidy, which runs on a tree that was never built, can be kept from it.
add_library(zonetrace_viewer OBJECT ${embedded})
zonetrace_configure(zonetrace_viewer)
set_target_properties(zonetrace_viewer PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
target_sources(zonetrace_trace PRIVATE $<TARGET_OBJECTS:zonetrace_viewer>)
