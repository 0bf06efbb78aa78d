# DEPTHWALL_SANITIZE instruments the host's C++. Any finding ends the process.
set(DEPTHWALL_SANITIZE "" CACHE STRING "address (with undefined behaviour), thread, fuzzer, or nothing")

# precompile_under_sanitizers(TARGET [HEADER]...): these builds start from nothing, so ccache has nothing to save them.
function(precompile_under_sanitizers target)
  if(DEPTHWALL_SANITIZE MATCHES "^(address|thread)$")
    foreach(header algorithm chrono deque filesystem functional map memory mutex optional ranges set span sstream thread
                   unordered_map vector fmt/format.h google/protobuf/map_field_inl.h ${ARGN})
      target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
    endforeach()
  endif()
endfunction()

if(NOT DEPTHWALL_SANITIZE)
  return()
elseif(DEPTHWALL_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
elseif(DEPTHWALL_SANITIZE MATCHES "^(address|fuzzer)$")
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
else()
  message(FATAL_ERROR "DEPTHWALL_SANITIZE is '${DEPTHWALL_SANITIZE}'; give address, thread, fuzzer or nothing")
endif()
set(sanitizer_link_options ${sanitizers})
add_link_options(${sanitizer_link_options})
if(DEPTHWALL_SANITIZE STREQUAL fuzzer)
  list(APPEND sanitizers -fsanitize=fuzzer-no-link -gline-tables-only
              -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/uncovered.txt)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-O1;-fno-omit-frame-pointer;-D_GLIBCXX_ASSERTIONS>")
