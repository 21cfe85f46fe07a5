# Builds one program of a release as a user would: from the public headers alone, and with no warning as an error.
function(promised_program release folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${release}/${folder}/*.c ${release}/${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  string(MAKE_C_IDENTIFIER promises_${release}_${folder} name)
  add_executable(${name} EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_EXTENSIONS OFF
                                           C_STANDARD 99 C_EXTENSIONS OFF)
  set_source_files_properties(${release}/${folder}/disabled.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}/${release}/stored"
                                             HAS_SCHEDULER=$<NOT:$<STREQUAL:${ZONETRACE_PLATFORM},posix>>)
  target_link_libraries(${name} PRIVATE ${library})
  add_dependencies(tests ${name})
  add_test(NAME promises.${release}.${folder} COMMAND ${name})
  set_tests_properties(promises.${release}.${folder} PROPERTIES TIMEOUT 120)
endfunction()

file(GLOB releases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} [0-9]*)
foreach(release IN LISTS releases)
  promised_program(${release} c zonetrace::runtime)
  promised_program(${release} runtime zonetrace::runtime)
  if(TARGET zonetrace_trace)
    promised_program(${release} trace zonetrace::trace)
  endif()
endforeach()

find_program(ZONETRACE_PYTEST NAMES pytest-3 pytest)
function(promises_pytest name runner)
  add_test(NAME promises.${name} COMMAND ${runner} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(promises.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "PYTHONDONTWRITEBYTECODE=1;${ARGN}")
endfunction()

# The commands of a build for plain POSIX can watch nothing.
if(ZONETRACE_PYTEST AND TARGET zonetrace AND TARGET zonetrace-probe AND ZONETRACE_PLATFORM STREQUAL linux)
  promises_pytest(commands ${ZONETRACE_PYTEST} ZONETRACE=$<TARGET_FILE:zonetrace>
                  ZONETRACE_PROBE=$<TARGET_FILE:zonetrace-probe>)
endif()
if(TARGET zonetrace_python)
  get_target_property(interpreter zonetrace_python INTERPRETER)
  promises_pytest(python "${interpreter};-m;pytest" PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
