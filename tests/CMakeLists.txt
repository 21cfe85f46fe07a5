# Tests are built by the target `tests` alone, so that the plain build needs none of their packages.
if(CMAKE_CROSSCOMPILING)
  set(BUILD_GMOCK OFF CACHE BOOL "")
  set(INSTALL_GTEST OFF CACHE BOOL "")
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest QUIET)
  find_package(rapidcheck QUIET)
  if(NOT GTest_FOUND OR NOT rapidcheck_FOUND)
    message(STATUS "No tests: GoogleTest or RapidCheck is missing")
    return()
  endif()
endif()
include(GoogleTest)
add_custom_target(tests)

set(ZONETRACE_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
    "Public sample files; tests that need them are skipped where the folder is missing")

# zonetrace_test(NAME SOURCES... LIBRARIES ... [PROPERTIES ...]) adds one GoogleTest program.
function(zonetrace_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LIBRARIES;PROPERTIES")
  add_executable(${name} EXCLUDE_FROM_ALL ${test_UNPARSED_ARGUMENTS})
  zonetrace_configure(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE ZONETRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                             ZONETRACE_SHARED_DIR="${ZONETRACE_SHARED_DIR}")
  # Optimising a test's own code only makes it slower to build.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${test_LIBRARIES})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300 ${test_PROPERTIES})
  add_dependencies(tests ${name})
endfunction()

add_library(counted_allocations OBJECT EXCLUDE_FROM_ALL allocations.cpp)
zonetrace_configure(counted_allocations)

zonetrace_add_subfolders()
