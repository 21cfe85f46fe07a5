zonetrace_sources(sources *.cpp)
zonetrace_test(runtime_tests ${sources} LIBRARIES zonetrace::runtime)
