# fmt and CLI11 are used header-only, so a cross build can take the host's copies. Their folders
# are linked into the build tree, because the host's include folder also holds the host's C library.
add_library(zonetrace_header_libraries INTERFACE)
target_compile_definitions(zonetrace_header_libraries INTERFACE
                           $<$<NOT:$<BOOL:$<TARGET_PROPERTY:ZONETRACE_LINKS_FMT>>>:FMT_HEADER_ONLY=1>)

find_path(ZONETRACE_FMT_DIR fmt/format.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_path(ZONETRACE_CLI11_DIR CLI/CLI.hpp PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(linked_headers ${PROJECT_BINARY_DIR}/header_libraries)
file(MAKE_DIRECTORY ${linked_headers})
file(CREATE_LINK ${ZONETRACE_FMT_DIR}/fmt ${linked_headers}/fmt SYMBOLIC)
file(CREATE_LINK ${ZONETRACE_CLI11_DIR}/CLI ${linked_headers}/CLI SYMBOLIC)
target_include_directories(zonetrace_header_libraries SYSTEM INTERFACE ${linked_headers})

# What is no part of the probe links fmt's compiled library instead, which halves its build time.
function(zonetrace_link_fmt target)
  find_package(fmt REQUIRED)
  set_target_properties(${target} PROPERTIES ZONETRACE_LINKS_FMT ON)
  target_link_libraries(${target} PRIVATE fmt::fmt)
endfunction()
