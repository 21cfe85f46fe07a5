# The package is put together in python/ of the build folder, so that folder on PYTHONPATH makes it importable.
if(NOT SKBUILD AND NOT Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  # The system's NumPy and pytest belong to the system's Python, which may not be the first on the PATH.
  set(Python_EXECUTABLE /usr/bin/python3)
endif()
set(need QUIET)
if(SKBUILD)
  set(need REQUIRED)
endif()
find_package(Python 3.10 ${need} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 ${need} CONFIG)
endif()
if(NOT pybind11_FOUND)
  message(STATUS "No Python package: Python's headers or pybind11 are missing")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/zonetrace)

# Without src/ on its include path, the binding can use only the public headers.
function(configure_binding target)
  zonetrace_configure(${target})
  set_target_properties(${target} PROPERTIES INCLUDE_DIRECTORIES "" POSITION_INDEPENDENT_CODE ON
                                             CXX_VISIBILITY_PRESET hidden)
endfunction()

# What touches every cell is optimised. The rest is pybind11's templates, which are slow to compile, so they are
# compiled once and for size.
set(column_sources native/arrow.cpp native/gather.cpp)
add_library(zonetrace_python_columns OBJECT ${column_sources})
configure_binding(zonetrace_python_columns)
target_link_libraries(zonetrace_python_columns PRIVATE zonetrace_table)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} native/*.cpp)
list(REMOVE_ITEM sources ${column_sources})
Python_add_library(zonetrace_python MODULE WITH_SOABI ${sources})
configure_binding(zonetrace_python)
set_target_properties(zonetrace_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                  UNITY_BUILD ON)
target_compile_definitions(zonetrace_python PRIVATE ZONETRACE_VERSION="${PROJECT_VERSION}")
target_compile_options(zonetrace_python PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(zonetrace_python PRIVATE zonetrace_python_columns zonetrace::trace pybind11::headers)
# Another module in the process may hold another release of the library.
target_link_options(zonetrace_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

file(GLOB python_files CONFIGURE_DEPENDS zonetrace/*.py zonetrace/*.pyi zonetrace/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS python_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
set_target_properties(zonetrace_python PROPERTIES INTERPRETER ${Python_EXECUTABLE})

if(SKBUILD)
  install(TARGETS zonetrace_python LIBRARY DESTINATION zonetrace)
  install(TARGETS zonetrace RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
