# A project that uses zonetrace: an installed one, or with GIT_URL its source.
cmake_minimum_required(VERSION 3.22)
project(user C CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(zonetrace GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(zonetrace)
else()
  find_package(zonetrace 0.1 REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(zones zones.c)
target_link_libraries(zones PRIVATE zonetrace::runtime)
if(trace IN_LIST COMPONENTS)
  add_executable(thread_timestamps thread_timestamps.cpp)
  target_link_libraries(thread_timestamps PRIVATE zonetrace::trace)
endif()
