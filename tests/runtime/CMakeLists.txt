file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
zonetrace_test(runtime_tests ${sources} LIBRARIES zonetrace::runtime)
