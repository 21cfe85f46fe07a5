if(TARGET zonetrace_trace)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  zonetrace_test(law_tests ${sources} ../trace/support.cpp LIBRARIES zonetrace::trace)
  # Unlike the others, these tests spend their time in their own code.
  target_compile_options(law_tests PRIVATE $<$<CONFIG:Release>:-O1>)
endif()
