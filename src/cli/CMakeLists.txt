# What the zonetrace command and the probe share: argument parsing, output and the terminal.
file(GLOB shell_sources CONFIGURE_DEPENDS shell/*.cpp)
zonetrace_platform_sources(shell_sources shell/platform)
add_library(zonetrace_shell STATIC ${shell_sources})
zonetrace_configure(zonetrace_shell)
target_compile_definitions(zonetrace_shell PRIVATE ZONETRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(zonetrace_shell PUBLIC zonetrace_table zonetrace_header_libraries)

if(ZONETRACE_TOOLS)
  # Python prints these pages too, and opens the same CPU dumps.
  file(GLOB page_sources CONFIGURE_DEPENDS decompress_dump.cpp page.cpp summary_page.cpp why_page.cpp)
  add_library(zonetrace_pages STATIC ${page_sources})
  zonetrace_configure(zonetrace_pages)
  zonetrace_link_fmt(zonetrace_pages)
  set_target_properties(zonetrace_pages PROPERTIES POSITION_INDEPENDENT_CODE ON)
  find_package(LibArchive REQUIRED)
  target_link_libraries(zonetrace_pages PUBLIC zonetrace::trace PRIVATE LibArchive::LibArchive)

  file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
  list(REMOVE_ITEM sources ${page_sources})
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)
  # Apart from the program, so that the preset libcxx can compile what it cannot link.
  add_library(zonetrace_commands OBJECT ${sources})
  zonetrace_configure(zonetrace_commands)
  zonetrace_link_fmt(zonetrace_commands)
  target_link_libraries(zonetrace_commands PUBLIC zonetrace_shell zonetrace_pages PkgConfig::libedit)

  add_executable(zonetrace)
  set_target_properties(zonetrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(zonetrace PRIVATE zonetrace_commands)
endif()

zonetrace_add_subfolders()
if(ZONETRACE_TOOLS)
  set_target_properties(zonetrace_probe_views PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
