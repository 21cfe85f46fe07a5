# No public header offers recording, so it is no part of the installed library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
zonetrace_platform_sources(sources platform)
add_library(zonetrace_record STATIC ${sources})
zonetrace_configure(zonetrace_record)
zonetrace_link_fmt(zonetrace_record)
target_link_libraries(zonetrace_record PUBLIC zonetrace::trace zonetrace_process PRIVATE zonetrace_header_libraries ZLIB::ZLIB)
target_include_directories(zonetrace_record SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${FAST_FLOAT_INCLUDE_DIR})
