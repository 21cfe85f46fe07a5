add_executable(gate_workload EXCLUDE_FROM_ALL workload.cpp)
zonetrace_configure(gate_workload)
target_link_libraries(gate_workload PRIVATE zonetrace::runtime)
add_dependencies(bench gate_workload)
