option(ZONETRACE_PORTABLE_SCAN "Scan text without vector instructions" OFF)

find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_package(SQLite3 3.38 REQUIRED)
find_package(simdjson REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
# libc++ 19 has no from_chars for doubles, and strtod goes by the locale.
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/src/trace/(platform|record)/")
zonetrace_platform_sources(sources platform)

add_library(zonetrace_trace STATIC ${sources})
add_library(zonetrace::trace ALIAS zonetrace_trace)
zonetrace_configure(zonetrace_trace)
set_target_properties(zonetrace_trace PROPERTIES EXPORT_NAME trace POSITION_INDEPENDENT_CODE ON
                                                 VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(zonetrace_trace
                           PUBLIC $<BUILD_INTERFACE:$<$<BOOL:${ZONETRACE_PORTABLE_SCAN}>:ZONETRACE_PORTABLE_SCAN>>)
target_compile_options(zonetrace_trace PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_link_libraries(zonetrace_trace
                      PUBLIC zonetrace_table
                      PRIVATE $<BUILD_INTERFACE:zonetrace_header_libraries> LibArchive::LibArchive ZLIB::ZLIB Iconv::Iconv SQLite::SQLite3
                              simdjson::simdjson PkgConfig::lz4 PkgConfig::zstd)
zonetrace_link_fmt(zonetrace_trace)
target_include_directories(zonetrace_trace SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${FAST_FLOAT_INCLUDE_DIR})

# A part that needs an optional library or generated files says so in its own part.cmake.
file(GLOB_RECURSE parts CONFIGURE_DEPENDS part.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()

add_subdirectory(record)
