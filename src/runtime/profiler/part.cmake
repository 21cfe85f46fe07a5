# dladdr and dlopen keep the module that holds the default profiler loaded; libandroid has ATrace.
target_link_libraries(zonetrace_runtime PUBLIC ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Android>:android>)
