file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER}/elsewhere)

# Runs the program with one variable set, and leaves what it printed in `printed`.
function(run setting)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env ${setting} ${PROGRAM} ${ARGN} WORKING_DIRECTORY ${FOLDER}
                  OUTPUT_VARIABLE printed ERROR_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
  set(printed "${printed}" PARENT_SCOPE)
endfunction()

function(expect text pattern)
  if(NOT text MATCHES "${pattern}")
    message(SEND_ERROR "no '${pattern}' in:\n${text}")
  endif()
endfunction()

# Reads the one file that matches into `saved`.
function(read_saved pattern)
  file(GLOB found ${FOLDER}/${pattern})
  list(LENGTH found count)
  expect("${count} of ${pattern}" "^1 of")
  file(READ "${found}" saved)
  set(saved "${saved}" PARENT_SCOPE)
endfunction()

run(ZONETRACE_OUT=)
expect("[${printed}]" "^\\[\\]$")

run(ZONETRACE_OUT=run.json)
read_saved(run.json)
string(JSON format GET "${saved}" format)
expect("${format}" "^zonetrace-profile$")
expect("${saved}" "\"name\":\"step\",\"parent\":0,\"calls\":3,")
expect("${saved}" "\"name\":\"main\",\"calls\":1,\"open_calls\":1,")
expect("${saved}" "\"name\":\"static destructor\"")

run(ZONETRACE_OUT=run-%p.folded)
read_saved(run-[0-9]*.folded)
expect("${saved}" "main;step [0-9]+\n")

# A name that promises another format gets the profile's ending added.
foreach(name run.pftrace run.HTML run.json.gz run.speedscope.json)
  run(ZONETRACE_OUT=${name})
  expect("${printed}" "saved as [^\n]*${name}.profile.json")
  read_saved(${name}*)
  read_saved(${name}.profile.json)
  expect("${saved}" "zonetrace-profile")
endforeach()

run(ZONETRACE_OUT=missing/run.json)
expect("${printed}" "^zonetrace: ZONETRACE_OUT: cannot write [^\n]*run.json")

run(ZONETRACE_MARKERS=markers.txt)
read_saved(markers.txt)
expect("${saved}" "^B\\|[0-9]+\\|main\nB\\|[0-9]+\\|step\nE\\|[0-9]+\n")

run(ZONETRACE_MARKERS=missing/markers.txt)
expect("${printed}" "^zonetrace: ZONETRACE_MARKERS: cannot write markers to ")

if(HAS_FORK)
  run(ZONETRACE_OUT=forked.json fork)
  read_saved(forked.[0-9]*.json)
  expect("${saved}" "\"name\":\"child\"")
  read_saved(forked.json)
  string(FIND "${saved}" "\"child\"" place)
  expect("${place}" "^-1$")
endif()
