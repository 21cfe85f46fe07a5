# Runs `stat` as a user would. It is a CMake script so that it runs through Wine and QEMU too.
cmake_minimum_required(VERSION 3.22)
separate_arguments(EMULATOR)

# Checks the exit status, and a pattern on stdout followed by stderr.
function(stat status pattern)
  execute_process(COMMAND ${EMULATOR} ${PROBE} stat ${ARGN} TIMEOUT 120
                  RESULT_VARIABLE result OUTPUT_VARIABLE out ERROR_VARIABLE err)
  if(NOT result EQUAL status OR NOT "${out}|${err}" MATCHES "${pattern}")
    message(SEND_ERROR "${ARGN}: wanted ${status} and '${pattern}', got ${result}:\n${out}|${err}")
  endif()
endfunction()

# Wine starts Windows programs by itself.
set(self ${PROBE})
if(NOT PROBE MATCHES "exe$")
  list(PREPEND self ${EMULATOR})
endif()
set(csv --format csv)

stat(0 "^name,value,unit,reason,remedy,share\nwall.time,[0-9]+,ns,,,1\ncpu.time,[0-9]+,ns,,,1\n.*\\|.*zonetrace-probe [0-9]"
     ${csv} -- ${self} --version)
stat(0 "^NAME +VALUE\ncpu.time +[0-9.]+ [mun]?s\nmali.NO_SUCH +- +unavailable \\[1\\]\n\n\\[1\\] "
     -e "Task-Clock, mali.no_such" -e cpu.time -- ${self} --version)
stat(0 "^runs,stddev\n3,[0-9.e+]+\n" -r 3 -e wall.time ${csv} --columns runs,stddev -- ${self} --version)
stat(0 "^ts,name\n([0-9]+,wall.time\n)+\\|" --interval 50ms --duration 200ms -e wall.time ${csv} --columns ts,name
     -- ${self} monitor --interval 100s)
if(NOT PROBE MATCHES "exe$")
  stat(0 "^name\nwall.time\n" --duration 300ms -e wall.time ${csv} --columns name
       -- sh -c "trap '' TERM && exec sleep 200")
  stat(0 "^value\n[0-9]+\n" --duration 300ms -e cpu.context_switches --user-only ${csv} --columns value -- sleep 200)
endif()
stat(4 "^NAME.*a \"b\\\\\" c.*stopped in run 1.*exited with status 2"
     -r 3 -- ${self} "a \"b\\\" c")
stat(4 "^\\|error: cannot run 'no-such-program'" -- no-such-program)
stat(0 "\ncpu.ipc +ratio .*instructions per cycle" --list)
stat(0 "^name,unit\ngpu.read_bytes,bytes\ngpu.read_stall_rate,%\n" --list -e "GPU.read*" ${csv} --columns name,unit)
stat(0 "^name\npmu.0x1b\ncpu.ipc@prime\n" --list -e r1B,ipc@prime ${csv} --columns name)
stat(0 "\ncpu.time,ok," --self-test ${csv})
stat(0 "gpu.busy" --duration 1ms)
stat(1 "there is no process 2000000000" --pid 2000000000)
stat(2 "name what to count")
stat(2 "name what to count" -e cycles --duration 1s)
stat(2 "did you mean cpu.instructions" -e instrs -- ${self})
stat(2 "--interval takes a time" --interval soon -- ${self})
stat(2 "--repeat needs a COMMAND" -r 2 --pid 1)
stat(2 "no column 'speed'" --columns speed -- ${self})
stat(2 "use each alone" --list --pid 1)
