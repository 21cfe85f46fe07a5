# Starting and ending another program, for `stat` and `record`. Apart from both, so that the probe needs no SQLite.
if(WIN32)
  add_library(zonetrace_process STATIC windows/child.cpp)
else()
  add_library(zonetrace_process STATIC posix/child.cpp)
endif()
zonetrace_configure(zonetrace_process)
target_link_libraries(zonetrace_process PUBLIC zonetrace::runtime)
