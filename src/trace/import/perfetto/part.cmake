# These small files share their headers, so they compile far sooner as two units.
if(NOT CMAKE_UNITY_BUILD)
  file(GLOB packet_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
  set(kernel_sources ${packet_sources})
  list(FILTER kernel_sources INCLUDE REGEX "/perfetto/(bundle|kernel_|packet_pass)[a-z_]*\\.cpp$")
  set_source_files_properties(${packet_sources} PROPERTIES UNITY_GROUP perfetto_packets)
  set_source_files_properties(${kernel_sources} PROPERTIES UNITY_GROUP perfetto_kernel)
endif()
