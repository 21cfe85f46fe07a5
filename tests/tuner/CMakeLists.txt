file(GLOB sources CONFIGURE_DEPENDS *.cpp)
zonetrace_test(tuner_tests ${sources} LIBRARIES zonetrace::runtime counted_allocations)
target_include_directories(tuner_tests PRIVATE ${PROJECT_SOURCE_DIR}/bench)
