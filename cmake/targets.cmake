# What every target of the project shares.
function(zonetrace_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_include_directories(${target} PRIVATE ${zonetrace_SOURCE_DIR}/src)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                             $<$<BOOL:${ZONETRACE_WERROR}>:-Werror>)
  endif()
  if(ZONETRACE_GROUP_SOURCES AND NOT CMAKE_UNITY_BUILD)
    zonetrace_group_by_folder(${target})
  endif()
endfunction()

# Compiles the sources of each folder as one. A first build then takes a third of the time, and calls between
# the builder's trackers, made for every event, are inlined.
function(zonetrace_group_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${zonetrace_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# Sets `variable` to the files under the current folder that match the patterns.
function(zonetrace_sources variable)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Adds each folder under the current one that has a CMakeLists.txt, but for those that are named.
function(zonetrace_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    if(NOT folder IN_LIST ARGN)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

if(WIN32)
  set(default_platform windows)
elseif(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
  set(default_platform linux)
else()
  set(default_platform posix)
endif()
set(ZONETRACE_PLATFORM ${default_platform} CACHE STRING "Which platform folder to build: linux, windows or posix")

# Appends the sources of this platform's folder under `folder` to `variable`.
# Linux builds on posix/: a file in linux/ replaces the one of the same name there.
function(zonetrace_platform_sources variable folder)
  file(GLOB chosen CONFIGURE_DEPENDS ${folder}/${ZONETRACE_PLATFORM}/*.cpp)
  if(ZONETRACE_PLATFORM STREQUAL linux)
    file(GLOB shared CONFIGURE_DEPENDS ${folder}/posix/*.cpp)
    foreach(source IN LISTS shared)
      cmake_path(GET source FILENAME name)
      if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/linux/${name})
        list(APPEND chosen ${source})
      endif()
    endforeach()
  endif()
  set(${variable} ${${variable}} ${chosen} PARENT_SCOPE)
endfunction()
