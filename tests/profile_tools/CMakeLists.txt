find_program(ZONETRACE_PYTEST NAMES pytest-3 pytest)
if(NOT TARGET zonetrace OR NOT ZONETRACE_PYTEST)
  return()
endif()

add_test(NAME cli.profile_tools COMMAND ${ZONETRACE_PYTEST} -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set(environment ZONETRACE=$<TARGET_FILE:zonetrace> ZONETRACE_SHARED_DIR=${ZONETRACE_SHARED_DIR}
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli PYTHONDONTWRITEBYTECODE=1)
set_tests_properties(cli.profile_tools PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
