file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(ZONETRACE_PLATFORM STREQUAL posix)
  list(FILTER sources EXCLUDE REGEX allocation_test)
endif()
zonetrace_test(cpu_tests ${sources} LIBRARIES zonetrace::runtime counted_allocations)
string(TOUPPER ${ZONETRACE_PLATFORM} platform)
target_compile_definitions(cpu_tests PRIVATE ZONETRACE_ON_${platform})

if(TARGET zonetrace-probe)
  add_dependencies(tests zonetrace-probe)
  string(JOIN " " emulator ${CMAKE_CROSSCOMPILING_EMULATOR})
  add_test(NAME Probe.Commands
           COMMAND ${CMAKE_COMMAND} -DPROBE=$<TARGET_FILE:zonetrace-probe> "-DEMULATOR=${emulator}"
                   -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/programs/commands.cmake)
  if(emulator MATCHES "qemu-aarch64")
    add_test(NAME Probe.ArmModelsUnderQemu
             COMMAND ${CMAKE_COMMAND} -DPROBE=$<TARGET_FILE:zonetrace-probe>
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/programs/arm_models.cmake)
  endif()
endif()

if(TARGET zonetrace_trace)
  find_package(simdjson REQUIRED)
  file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp)
  zonetrace_test(cpu_tool_tests ${native_sources}
                 LIBRARIES zonetrace::trace zonetrace_probe_views simdjson::simdjson)

  find_program(ZONETRACE_PYTEST NAMES pytest-3 pytest)
  if(ZONETRACE_PYTEST)
    add_test(NAME cli.test_packed_roots
             COMMAND ${ZONETRACE_PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/programs/test_packed_roots.py)
    set_tests_properties(cli.test_packed_roots PROPERTIES
                         ENVIRONMENT "PYTHONDONTWRITEBYTECODE=1;ZONETRACE=$<TARGET_FILE:zonetrace>")
  endif()
endif()
