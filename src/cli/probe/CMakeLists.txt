# The commands that run on the device. Both programs take them as objects, since commands register themselves.
file(GLOB view_sources CONFIGURE_DEPENDS views/*.cpp)
add_library(zonetrace_probe_views STATIC ${view_sources})
zonetrace_configure(zonetrace_probe_views)
target_link_libraries(zonetrace_probe_views PUBLIC zonetrace_table zonetrace_header_libraries)

file(GLOB command_sources CONFIGURE_DEPENDS commands/*.cpp stat/*.cpp)
add_library(zonetrace_probe_commands OBJECT ${command_sources})
zonetrace_configure(zonetrace_probe_commands)
target_link_libraries(zonetrace_probe_commands PUBLIC zonetrace_probe_views zonetrace_shell zonetrace_process)
target_compile_definitions(zonetrace_probe_commands PRIVATE ZONETRACE_VERSION="${PROJECT_VERSION}")

if(TARGET zonetrace)
  target_link_libraries(zonetrace PRIVATE zonetrace_probe_commands)
endif()

if(ZONETRACE_PROBE)
  add_executable(zonetrace-probe main.cpp)
  zonetrace_configure(zonetrace-probe)
  set_target_properties(zonetrace-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(zonetrace-probe PRIVATE zonetrace_probe_commands)
  set(trimmed $<$<CONFIG:Release>:-s -Wl,--gc-sections>)
  if(CMAKE_SYSTEM_NAME STREQUAL Android)
    # The NDK has libandroid only as a shared stub. Every phone has it and the C library, but not the NDK's libc++.
    target_link_options(zonetrace-probe PRIVATE -static-libstdc++ ${trimmed})
  elseif(NOT MSVC AND NOT APPLE AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    # Neither a Mac nor the sanitizers can link statically.
    target_link_options(zonetrace-probe PRIVATE -static ${trimmed})
  endif()
endif()
