file(GLOB sources CONFIGURE_DEPENDS *.cpp)
zonetrace_platform_sources(sources .)
zonetrace_test(counters_tests ${sources} LIBRARIES zonetrace::runtime counted_allocations)

if(NOT TARGET zonetrace-probe)
  return()
endif()
target_link_libraries(counters_tests PRIVATE zonetrace_probe_views)
target_sources(counters_tests PRIVATE views/views_test.cpp)

string(JOIN " " emulator ${CMAKE_CROSSCOMPILING_EMULATOR})
add_test(NAME Probe.Stat COMMAND ${CMAKE_COMMAND} -DPROBE=$<TARGET_FILE:zonetrace-probe> "-DEMULATOR=${emulator}"
                                 -P ${CMAKE_CURRENT_SOURCE_DIR}/stat.cmake)

if(emulator MATCHES "qemu-aarch64")
  add_executable(counters_guest EXCLUDE_FROM_ALL guest/pmu_test.cpp)
  zonetrace_configure(counters_guest)
  target_compile_options(counters_guest PRIVATE -O0)
  target_link_libraries(counters_guest PRIVATE GTest::gtest zonetrace::runtime -static)
  add_dependencies(tests counters_guest)
  add_test(NAME Counters.OnThePmuOfAQemuGuest COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/guest/run.sh
                                                      $<TARGET_FILE:counters_guest> $<TARGET_FILE:zonetrace-probe>)
  set_tests_properties(Counters.OnThePmuOfAQemuGuest PROPERTIES SKIP_RETURN_CODE 77)
endif()
