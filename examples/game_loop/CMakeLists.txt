cmake_minimum_required(VERSION 3.22)
project(game_loop CXX)

set(ZONETRACE_CHECKOUT ${CMAKE_CURRENT_SOURCE_DIR}/../.. CACHE PATH "Where zonetrace's source is")
add_subdirectory(${ZONETRACE_CHECKOUT} zonetrace EXCLUDE_FROM_ALL)

add_executable(game_loop main.cpp)
target_link_libraries(game_loop PRIVATE zonetrace::runtime)
