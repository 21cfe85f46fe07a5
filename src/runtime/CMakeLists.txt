file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/runtime/platform/(linux|posix|windows)/")
zonetrace_platform_sources(sources platform)

add_library(zonetrace_runtime STATIC ${sources})
add_library(zonetrace::runtime ALIAS zonetrace_runtime)
zonetrace_configure(zonetrace_runtime)
set_target_properties(zonetrace_runtime PROPERTIES EXPORT_NAME runtime POSITION_INDEPENDENT_CODE ON)
target_include_directories(zonetrace_runtime PUBLIC $<BUILD_INTERFACE:${zonetrace_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(NOT MSVC)
  target_compile_options(zonetrace_runtime PRIVATE -fno-exceptions)
endif()

find_package(Threads REQUIRED)
target_link_libraries(zonetrace_runtime PUBLIC Threads::Threads)

# A part that needs system libraries or generated files says so in its own part.cmake.
file(GLOB parts CONFIGURE_DEPENDS */part.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
