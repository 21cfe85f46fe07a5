if(ZONETRACE_PLATFORM STREQUAL windows)
  target_link_libraries(zonetrace_runtime PRIVATE advapi32 pdh powrprof)
endif()
