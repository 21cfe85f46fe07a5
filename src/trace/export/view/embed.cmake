# Run as a script: writes OUTPUT, a C++ file that holds the style sheets under VIEWER, and its modules as ESBUILD
# bundles them. The page's policy lets it load no other file.
file(GLOB sheets ${VIEWER}/style/*.css)
execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${sheets} OUTPUT_VARIABLE style COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${ESBUILD} src/main.js --bundle --format=iife --charset=utf8 --log-level=error
                WORKING_DIRECTORY ${VIEWER} OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)

# These would end the element that holds the text, or hide its end (HTML, "Restrictions for contents of script elements").
string(TOLOWER "${style}${script}" text)
if(text MATCHES "</script|</style|<!--")
  message(FATAL_ERROR "The viewer holds '${CMAKE_MATCH_0}', which cannot stand in a page")
endif()

file(WRITE ${OUTPUT} "#include \"trace/export/view/viewer_sources.hpp\"
const char* const zonetrace::trace::page::viewer_style = R\"viewer(${style})viewer\";
const char* const zonetrace::trace::page::viewer_script = R\"viewer(${script})viewer\";
")
