# QEMU leaves /proc and /sys as the host's, so all that is checked here comes from getauxval and MIDR.
cmake_minimum_required(VERSION 3.22)

function(check_model model design present absent)
  execute_process(COMMAND qemu-aarch64 -cpu ${model} ${PROBE} cpu --format csv --columns vendor,microarchitecture
                  OUTPUT_VARIABLE cores ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  if(NOT cores MATCHES "\n${design}\n")
    message(SEND_ERROR "${model} is not ${design}:\n${cores}")
  endif()
  execute_process(COMMAND qemu-aarch64 -cpu ${model} ${PROBE} cpu --features --format csv --columns name
                  OUTPUT_VARIABLE features COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" features "${features}")
  foreach(name IN LISTS present)
    if(NOT name IN_LIST features)
      message(SEND_ERROR "${model} lacks ${name}")
    endif()
  endforeach()
  foreach(name IN LISTS absent)
    if(name IN_LIST features)
      message(SEND_ERROR "${model} has ${name}")
    endif()
  endforeach()
endfunction()

check_model(cortex-a53 "Arm,Cortex-A53" "fp;asimd;aes;crc32" "atomics;asimddp;sve;sse2")
check_model(cortex-a76 "Arm,Cortex-A76" "atomics;asimdhp;asimddp;lrcpc" "sve;i8mm")
check_model(neoverse-n1 "Arm,Neoverse N1" "atomics;asimddp" "sve")
check_model(a64fx "Fujitsu,A64FX" "sve;fcma" "asimddp;sve2")
check_model(max "implementer 0x00,part 0x051" "sve;sve2;i8mm;bf16;bti" "neon")
