execute_process(COMMAND mktemp -d OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(COPY ${CHECKOUT}/examples/game_loop/ DESTINATION ${folder})

# With an empty root to search, no package, library or header can be found.
execute_process(COMMAND ${CMAKE_COMMAND} -S ${folder} -B ${folder}/build -G ${GENERATOR}
                        -DZONETRACE_CHECKOUT=${CHECKOUT} -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
                        -DCMAKE_FIND_ROOT_PATH=${folder}/none
                        -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY
                        -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${folder}/build COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${folder}/build/game_loop OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${folder})

foreach(expected "361 calls of 4 paths on 1 thread" "load_level: [^\n]*% asleep" " 120 [^\n]*    physics\n")
  if(NOT output MATCHES "${expected}")
    message(FATAL_ERROR "no '${expected}' in:\n${output}")
  endif()
endforeach()
