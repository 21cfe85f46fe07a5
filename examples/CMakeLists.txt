foreach(source stutter.cpp tuner/sort_by_size.cpp tuner/blur_tile.cpp tuner/frame_budget.cpp)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  zonetrace_configure(${name})
  target_link_libraries(${name} PRIVATE zonetrace::runtime)
  # Their timings mean nothing unless they are optimised.
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL $<CONFIG:None>)
endforeach()
set_target_properties(stutter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
