file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(zonetrace_table STATIC ${sources})
zonetrace_configure(zonetrace_table)
set_target_properties(zonetrace_table PROPERTIES EXPORT_NAME table POSITION_INDEPENDENT_CODE ON)
target_link_libraries(zonetrace_table PUBLIC zonetrace::runtime
                                      PRIVATE $<BUILD_INTERFACE:zonetrace_header_libraries>)
