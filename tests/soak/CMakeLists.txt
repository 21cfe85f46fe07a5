# It reads /proc, and asks the C library or the sanitizer how much of the heap is in use.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(soak EXCLUDE_FROM_ALL ${sources})
zonetrace_configure(soak)
target_link_libraries(soak PRIVATE zonetrace::runtime)
add_dependencies(tests soak)
add_test(NAME Soak.CountsEveryCallAndDoesNotGrow COMMAND soak 2 ${CMAKE_CURRENT_BINARY_DIR}/files)
set_tests_properties(Soak.CountsEveryCallAndDoesNotGrow PROPERTIES TIMEOUT 300)
