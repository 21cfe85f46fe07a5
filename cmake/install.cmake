# What `cmake --install` puts in place: programs, headers, static libraries, and the files by which CMake and
# pkg-config find those. All paths in them are relative, so the prefix can be moved.
include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/zonetrace)

install(DIRECTORY include/zonetrace DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

function(zonetrace_install_pkg_config name description requires libraries)
  file(RELATIVE_PATH to_includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/zonetrace.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS zonetrace_runtime EXPORT zonetrace-runtime)
install(EXPORT zonetrace-runtime NAMESPACE zonetrace:: DESTINATION ${config_folder})
# A C program is linked by the C compiler, which does not add the C++ library itself.
get_target_property(runtime_libraries zonetrace_runtime LINK_LIBRARIES)
list(APPEND runtime_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM runtime_libraries ${CMAKE_C_IMPLICIT_LINK_LIBRARIES} "")
list(FILTER runtime_libraries INCLUDE REGEX "^[A-Za-z0-9_+]+$")
list(REMOVE_DUPLICATES runtime_libraries)
if(ANDROID)
  list(APPEND runtime_libraries android)
endif()
list(JOIN runtime_libraries " -l" runtime_libraries)
zonetrace_install_pkg_config(zonetrace-runtime "Zone profiler and CPU facts" ""
                             "-lzonetrace_runtime -pthread -l${runtime_libraries}")

set(find_trace_libraries "")
if(ZONETRACE_TOOLS)
  install(TARGETS zonetrace_table zonetrace_trace EXPORT zonetrace-trace)
  install(EXPORT zonetrace-trace NAMESPACE zonetrace:: DESTINATION ${config_folder})

  # A static library's users link all that it links, so they must find that as this build did.
  set(trace_modules zonetrace-runtime)
  get_target_property(trace_libraries zonetrace_trace LINK_LIBRARIES)
  list(REMOVE_DUPLICATES trace_libraries)
  foreach(library IN LISTS trace_libraries)
    if(library MATCHES "^zonetrace::")
      continue()
    elseif(library MATCHES "^PkgConfig::(.+)")
      set(module ${${CMAKE_MATCH_1}_MODULE_NAME})
      string(APPEND find_trace_libraries "pkg_check_modules(${CMAKE_MATCH_1} QUIET IMPORTED_TARGET ${module})\n")
    elseif(library MATCHES "^[A-Za-z0-9]+::(.+)")
      string(TOLOWER ${CMAKE_MATCH_1} module)
      string(APPEND find_trace_libraries "find_package(${CMAKE_MATCH_1} QUIET)\n")
    elseif(IS_ABSOLUTE "${library}")
      get_filename_component(module ${library} NAME_WE)
    else()
      continue()
    endif()
    list(APPEND trace_targets ${library})
    list(APPEND trace_modules ${module})
  endforeach()
  list(REMOVE_ITEM trace_modules iconv threads) # parts of the C library
  list(JOIN trace_modules " " trace_modules)
  zonetrace_install_pkg_config(zonetrace-trace "Reads, queries and explains traces" "${trace_modules}"
                               "-lzonetrace_trace -lzonetrace_table")

  install(TARGETS zonetrace)
  if(NOT CMAKE_CROSSCOMPILING)
    set(manual ${PROJECT_BINARY_DIR}/zonetrace.1)
    install(CODE "set(PROGRAM \"$<TARGET_FILE:zonetrace>\")
                  set(MANUAL \"${manual}\")
                  include(\"${PROJECT_SOURCE_DIR}/cmake/manual.cmake\")")
    install(FILES ${manual}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endif()
endif()
if(ZONETRACE_PROBE)
  install(TARGETS zonetrace-probe)
endif()

configure_package_config_file(cmake/zonetrace-config.cmake.in zonetrace-config.cmake INSTALL_DESTINATION ${config_folder})
write_basic_package_version_file(zonetrace-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/zonetrace-config.cmake ${PROJECT_BINARY_DIR}/zonetrace-config-version.cmake
        DESTINATION ${config_folder})

if(PROJECT_IS_TOP_LEVEL AND ZONETRACE_TOOLS)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The zonetrace project" CACHE STRING "Who maintains the .deb")
  set(CPACK_PACKAGE_DESCRIPTION
      "Records, reads, queries, explains and compares traces and profiles of native
code on Android, Linux and Windows. Also holds the C and C++ libraries.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS adb)
  include(CPack)
endif()
