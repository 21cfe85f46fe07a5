find_program(ZONETRACE_PYTEST NAMES pytest-3 pytest)
if(NOT TARGET zonetrace OR NOT ZONETRACE_PYTEST)
  return()
endif()

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  add_test(NAME cli.${name} COMMAND ${ZONETRACE_PYTEST} -q -rs -p no:cacheprovider ${file})
  set_tests_properties(cli.${name} PROPERTIES
    TIMEOUT 600
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in "
    ENVIRONMENT "ZONETRACE=$<TARGET_FILE:zonetrace>;ZONETRACE_SHARED_DIR=${ZONETRACE_SHARED_DIR};ZONETRACE_PLATFORM=${ZONETRACE_PLATFORM};PYTHONDONTWRITEBYTECODE=1")
endforeach()
