if(TARGET zonetrace_trace)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  zonetrace_test(trace_tests ${sources} LIBRARIES zonetrace::trace rapidcheck
                 PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=60")

  add_executable(thread_timestamps EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/thread_timestamps.cpp)
  target_link_libraries(thread_timestamps PRIVATE zonetrace::trace)
  add_dependencies(tests thread_timestamps)
  add_test(NAME examples.thread_timestamps
           COMMAND thread_timestamps ${PROJECT_SOURCE_DIR}/examples/music-player.txt "Audio Mixer")
  set_tests_properties(examples.thread_timestamps PROPERTIES PASS_REGULAR_EXPRESSION "^5120004005000\n5120004040000\n")
endif()
