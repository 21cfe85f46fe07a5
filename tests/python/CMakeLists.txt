if(NOT TARGET zonetrace_python)
  return()
endif()

get_target_property(interpreter zonetrace_python INTERPRETER)
set(folders ${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/profile_tools)
set(environment ZONETRACE=$<TARGET_FILE:zonetrace> ZONETRACE_SHARED_DIR=${ZONETRACE_SHARED_DIR}
                PYTHONPATH=${folders} PYTHONDONTWRITEBYTECODE=1)
add_test(NAME python.package COMMAND ${interpreter} -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python.package PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
