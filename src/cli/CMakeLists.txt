# What the zonetrace command and the probe share: argument parsing, output and the terminal.
file(GLOB shell_sources CONFIGURE_DEPENDS shell/*.cpp)
zonetrace_platform_sources(shell_sources shell/platform)
add_library(zonetrace_shell STATIC ${shell_sources})
zonetrace_configure(zonetrace_shell)
target_compile_definitions(zonetrace_shell PRIVATE ZONETRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(zonetrace_shell PUBLIC zonetrace_table zonetrace_header_libraries)

if(ZONETRACE_TOOLS)
  file(GLOB sources CONFIGURE_DEPENDS main.cpp commands/*.cpp input/*.cpp output/*.cpp prompt/*.cpp)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)
  # Apart from the program, so that the preset libcxx can compile what it cannot link.
  add_library(zonetrace_commands OBJECT ${sources})
  zonetrace_configure(zonetrace_commands)
  zonetrace_link_fmt(zonetrace_commands)
  target_link_libraries(zonetrace_commands PUBLIC zonetrace_shell zonetrace_record PkgConfig::libedit)

  add_executable(zonetrace)
  set_target_properties(zonetrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(zonetrace PRIVATE zonetrace_commands)
endif()

zonetrace_add_subfolders()
