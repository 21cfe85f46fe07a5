# These read the checkout and no program, so one build is enough.
find_program(ZONETRACE_PYTEST NAMES pytest-3 pytest)
if(ZONETRACE_PYTEST AND CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME tree.layers_and_links COMMAND ${ZONETRACE_PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(tree.layers_and_links PROPERTIES ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
endif()
