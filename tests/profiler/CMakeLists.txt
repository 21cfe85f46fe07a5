file(GLOB sources CONFIGURE_DEPENDS *.cpp)
zonetrace_platform_sources(sources .)
zonetrace_test(profiler_tests ${sources} LIBRARIES zonetrace::runtime counted_allocations)
# This one changes what a header does.
set_source_files_properties(disabled_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

function(profiler_program name)
  zonetrace_configure(${name})
  target_link_libraries(${name} PRIVATE zonetrace::runtime)
  add_dependencies(tests ${name})
endfunction()

add_executable(profiled_program EXCLUDE_FROM_ALL programs/profiled_program.cpp)
profiler_program(profiled_program)
add_test(NAME Environment.SavesAndMarksWithNoCodeChange
         COMMAND ${CMAKE_COMMAND} "-DPROGRAM=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:profiled_program>"
                 -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/environment -DHAS_FORK=$<NOT:$<BOOL:${WIN32}>>
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/environment_test.cmake)

# Each plugin has its own copy of the library, and hides it as far as the linker can.
if(NOT ZONETRACE_PLATFORM STREQUAL posix)
  foreach(name audio video)
    add_library(${name}_plugin MODULE EXCLUDE_FROM_ALL programs/plugin.cpp)
    profiler_program(${name}_plugin)
    target_compile_definitions(${name}_plugin PRIVATE PLUGIN_NAME="${name}")
    target_link_options(${name}_plugin PRIVATE $<IF:$<BOOL:${WIN32}>,-static,LINKER:--exclude-libs=ALL>
                                               LINKER:--gc-sections)
  endforeach()
  find_package(Threads REQUIRED)
  add_executable(plugin_host EXCLUDE_FROM_ALL programs/plugin_host.cpp)
  zonetrace_configure(plugin_host)
  target_link_libraries(plugin_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(tests plugin_host)
  add_test(NAME SharedLibraries.HaveOneDefaultProfiler
           COMMAND plugin_host $<TARGET_FILE:audio_plugin> $<TARGET_FILE:video_plugin>)
endif()
