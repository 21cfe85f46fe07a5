if(TARGET zonetrace_table)
  zonetrace_test(table_tests table_test.cpp LIBRARIES zonetrace_table)
endif()
