# Starting and ending another program, for `stat` and `record`. Apart from both, so that the probe needs no SQLite.
zonetrace_platform_sources(sources .)
add_library(zonetrace_process STATIC ${sources})
zonetrace_configure(zonetrace_process)
target_link_libraries(zonetrace_process PUBLIC zonetrace::runtime)
