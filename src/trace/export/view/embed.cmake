# Run as a script: writes OUTPUT, a C++ file that holds the style sheets and modules under VIEWER.
# A page has no files to import from, so each module becomes a function that gives its exports.
cmake_minimum_required(VERSION 3.22)

set(style "")
file(GLOB sheets ${VIEWER}/style/*.css)
foreach(sheet IN LISTS sheets)
  file(READ ${sheet} text)
  string(APPEND style "${text}")
endforeach()

set(script "\"use strict\";\n{\nconst modules = {};\nconst loaded = {};\n")
string(APPEND script "const load = (name) => (loaded[name] ??= modules[name]());\n")
set(names "")
file(GLOB_RECURSE modules ${VIEWER}/src/*.js)
foreach(module IN LISTS modules)
  cmake_path(GET module STEM name)
  if(name IN_LIST names)
    message(FATAL_ERROR "${module}: another module has the same file name")
  endif()
  list(APPEND names ${name})

  file(READ ${module} text)
  set(declaration "\nexport ((async function|function|class|const) )([A-Za-z0-9_]+)")
  string(REGEX MATCHALL "${declaration}" exports "\n${text}")
  list(TRANSFORM exports REPLACE ".* " "")
  list(JOIN exports ", " exports)
  string(REGEX REPLACE "${declaration}" "\n\\1\\3" text "\n${text}")
  string(REGEX REPLACE "\nimport ({[^}]*}) from \"[a-z./]*/([a-z_]+)\\.js\"" "\nconst \\1 = load(\"\\2\")" text "${text}")
  if(text MATCHES "\n(import|export) |</[Ss][Cc][Rr][Ii][Pp][Tt]|<!--")
    message(FATAL_ERROR "${module}: '${CMAKE_MATCH_0}' cannot be embedded; import and export by plain names")
  endif()
  string(APPEND script "modules.${name} = () => {${text}return { ${exports} };\n};\n")
endforeach()
string(APPEND script "load(\"main\");\n}\n")

file(WRITE ${OUTPUT} "#include \"trace/export/view/viewer_sources.hpp\"
const char* const zonetrace::trace::page::viewer_style = R\"viewer(${style})viewer\";
const char* const zonetrace::trace::page::viewer_script = R\"viewer(${script})viewer\";
")
