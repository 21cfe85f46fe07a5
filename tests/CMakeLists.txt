# Tests are built by the target `tests` alone, so that the plain build needs none of their packages.
if(CMAKE_CROSSCOMPILING)
  set(BUILD_GMOCK OFF CACHE BOOL "")
  set(INSTALL_GTEST OFF CACHE BOOL "")
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
  target_compile_options(gtest PRIVATE -O0)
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
set(ZONETRACE_TESTS_LEFT_OUT "" CACHE STRING "Folders of tests/ that are neither built nor run")
option(ZONETRACE_PRECOMPILE_GTEST "Parse GoogleTest's headers once for all test programs" OFF)

if(ZONETRACE_PRECOMPILE_GTEST)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(precompiled_gtest OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  zonetrace_configure(precompiled_gtest)
  target_link_libraries(precompiled_gtest PRIVATE GTest::gtest)
  target_precompile_headers(precompiled_gtest PRIVATE <gtest/gtest.h> <chrono> <filesystem> <fstream> <random> <thread>)
endif()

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
  if(ZONETRACE_PRECOMPILE_GTEST)
    target_precompile_headers(${name} REUSE_FROM precompiled_gtest)
    list(FILTER test_UNPARSED_ARGUMENTS INCLUDE REGEX "\\.c$")
    set_property(SOURCE ${test_UNPARSED_ARGUMENTS} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    set_property(SOURCE ${test_UNPARSED_ARGUMENTS} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300 ${test_PROPERTIES})
  add_dependencies(tests ${name})
endfunction()

add_library(counted_allocations OBJECT EXCLUDE_FROM_ALL allocations.cpp)
zonetrace_configure(counted_allocations)

zonetrace_add_subfolders(${ZONETRACE_TESTS_LEFT_OUT})
