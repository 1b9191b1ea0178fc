# Builds the object and buffer workloads for a strategy, in heaprig and in a user's project alike.
# strategy.h says what a strategy's header holds.

# _heaprig_workloads(OUT objects|buffers [LEFT_OUT...]): the files that any strategy can be given.
function(_heaprig_workloads out family)
  set(objects binary_trees cache large_arrays mixed ring shared_graph)
  set(buffers cycle fragmentation handoff mixed socket)
  list(REMOVE_ITEM ${family} "" ${ARGN})
  get_filename_component(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" DIRECTORY)
  list(TRANSFORM ${family} REPLACE ".+" "${root}/${family}/\\0.c" OUTPUT_VARIABLE files)
  set(${out} ${files} PARENT_SCOPE)
endfunction()

# Compiles a family's workloads with `header` into PROGRAM, with PROGRAM's own flags and include
# folders. The objects are the target PROGRAM_FAMILY_NAME.
function(_heaprig_compile_workloads program family name header)
  set(objects ${program}_${family}_${name})
  _heaprig_workloads(sources ${family} ${ARGN})
  add_library(${objects} OBJECT ${sources})
  target_compile_definitions(${objects} PRIVATE _GNU_SOURCE "HR_STRATEGY_HEADER=\"${header}\""
                             $<TARGET_PROPERTY:${program},COMPILE_DEFINITIONS>)
  target_compile_options(${objects} PRIVATE $<TARGET_PROPERTY:${program},COMPILE_OPTIONS>)
  target_include_directories(${objects} PRIVATE $<TARGET_PROPERTY:${program},INCLUDE_DIRECTORIES>)
  # Ahead of the include folders, where a project may have a random.h of its own.
  target_compile_options(${objects} PRIVATE "-iquote${CMAKE_CURRENT_FUNCTION_LIST_DIR}/..")
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE OFF C_STANDARD 11
                                              C_EXTENSIONS ON UNITY_BUILD OFF)
  target_sources(${program} PRIVATE $<TARGET_OBJECTS:${objects}>)
endfunction()

# Gives PROGRAM a family's workloads under all of heaprig's own strategies and peers.
function(_heaprig_add_shipped_strategies program family)
  if(TARGET ${program}_${family}_mallocs)
    return()
  endif()
  # Nothing refers to a benchmark, which registers itself.
  target_link_options(${program} PRIVATE
    "SHELL:-Wl,--whole-archive \"$<TARGET_FILE:heaprig::${family}>\" -Wl,--no-whole-archive")
  target_link_libraries(${program} PRIVATE heaprig::${family})
  _heaprig_compile_workloads(${program} ${family} mallocs mallocs.h shared_graph)
  if(family STREQUAL "objects")
    _heaprig_compile_workloads(${program} objects boehm boehm.h)
    pkg_check_modules(HEAPRIG_BOEHM QUIET IMPORTED_TARGET bdw-gc>=8.2)
    if(HEAPRIG_BOEHM_FOUND)
      target_compile_definitions(${program}_objects_boehm PRIVATE HR_HAVE_BOEHM)
      target_link_libraries(${program} PRIVATE PkgConfig::HEAPRIG_BOEHM)
    endif()
  endif()
endfunction()

# heaprig_add_strategy(NAME HEADER [WORKLOADS objects|buffers...] [PROGRAM target])
# Makes the suite PROGRAM, by default NAME, in which the workloads have the strategy NAME beside the
# shipped ones. Several calls may name one PROGRAM.
function(heaprig_add_strategy name header)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "PROGRAM" "WORKLOADS")
  get_filename_component(header "${header}" ABSOLUTE)
  string(LENGTH "${name}" length)
  if(NOT name MATCHES "^[A-Za-z][A-Za-z0-9_-]*$" OR length GREATER 63)
    message(FATAL_ERROR "\"${name}\" cannot name a strategy; use up to 63 letters, digits, - and _")
  elseif(NOT EXISTS "${header}" OR IS_DIRECTORY "${header}")
    message(FATAL_ERROR "the strategy ${name} has no header ${header}")
  elseif(given_UNPARSED_ARGUMENTS OR given_KEYWORDS_MISSING_VALUES
         OR NOT "${given_WORKLOADS}" MATCHES "^((objects|buffers)(;|$))*$")
    message(FATAL_ERROR "write heaprig_add_strategy(NAME HEADER [WORKLOADS objects buffers] "
                        "[PROGRAM target])")
  endif()
  if(NOT given_WORKLOADS)
    set(given_WORKLOADS objects buffers)
  endif()
  set(program ${name})
  if(given_PROGRAM)
    set(program ${given_PROGRAM})
  endif()

  if(NOT given_PROGRAM OR NOT TARGET ${program})
    add_executable(${program} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/guest.c")
    # Our strategies come optimised, so it would say nothing to measure the others unoptimised.
    target_compile_options(${program} PRIVATE $<$<NOT:$<CONFIG:Release>>:-O2> -falign-functions=64)
    get_property(peers GLOBAL PROPERTY HEAPRIG_PEERS_FOLDER)
    target_compile_definitions(${program} PRIVATE "HR_PEERS_FOLDER=\"${peers}\"")
  elseif(NOT TARGET ${program}_objects_mallocs AND NOT TARGET ${program}_buffers_mallocs)
    message(FATAL_ERROR "${program} is another target already; let PROGRAM name a new one")
  endif()
  foreach(family IN LISTS given_WORKLOADS)
    _heaprig_add_shipped_strategies(${program} ${family})
    foreach(audited 0 1)
      _heaprig_compile_workloads(${program} ${family} ${name}_${audited} "${header}")
      target_compile_definitions(${program}_${family}_${name}_${audited} PRIVATE
                                 "HR_STRATEGY_NAME=\"${name}\"" HR_STRATEGY_AUDITED=${audited})
    endforeach()
  endforeach()
endfunction()
