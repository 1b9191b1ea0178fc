cmake_minimum_required(VERSION 3.20)
get_property(hr_host_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
project(heaprig VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Benchmarks and regression tests for memory management")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" hr_top_level)
set(hr_default_parts bench)
if(hr_top_level)
  set(hr_default_parts all)
endif()
if(NOT DEFINED HEAPRIG_PARTS) # a project that fetches this one may have set it
  set(HEAPRIG_PARTS ${hr_default_parts} CACHE STRING
      "What to build: runtime, bench (which adds the library for suites) or all")
endif()
option(HEAPRIG_TESTS "Build the tests" ${hr_top_level})
option(HEAPRIG_WERROR "Treat warnings in the product's source as errors" OFF)
option(HEAPRIG_FUZZ "Build the parsers' libFuzzer program; needs clang" OFF)
set(HEAPRIG_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined or thread")

if(NOT HEAPRIG_PARTS MATCHES "^(runtime|bench|all)$")
  message(FATAL_ERROR "HEAPRIG_PARTS is \"${HEAPRIG_PARTS}\"; choose runtime, bench or all")
endif()
if(NOT HEAPRIG_PARTS STREQUAL "runtime")
  if(NOT hr_top_level AND NOT "CXX" IN_LIST hr_host_languages)
    message(FATAL_ERROR "heaprig::bench links Google Benchmark, which is C++: add CXX to your "
                        "project's languages, or set HEAPRIG_PARTS to runtime")
  endif()
  enable_language(CXX)
endif()

if(hr_top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
# A project that includes this one and names no build type must not measure unoptimised code.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the shape of an installed prefix, so heaprig finds its parts beside itself.
set(HR_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(HR_SUITE_DIR ${PROJECT_BINARY_DIR}/libexec/heaprig)
set(HR_DATA_DIR ${PROJECT_BINARY_DIR}/share/heaprig)

add_compile_definitions(_GNU_SOURCE)
# Valgrind 3.19, which runs the suites and the preloaded helpers, cannot read clang's DWARF 5.
add_compile_options($<$<COMPILE_LANG_AND_ID:C,Clang>:-fdebug-default-version=4>
                    $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fdebug-default-version=4>)
# Aligned functions keep a relink from moving a benchmark's time.
add_compile_options(-Wall -Wextra -falign-functions=64 -fno-semantic-interposition)
if(HEAPRIG_SANITIZE)
  add_compile_options(-fsanitize=${HEAPRIG_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HEAPRIG_SANITIZE})
endif()
if(HEAPRIG_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(harness/packaging/dependencies.cmake)

# Marks a target as product source, which gets the type check.
function(hr_product target)
  target_compile_options(${target} PRIVATE -Wconversion $<$<BOOL:${HEAPRIG_WERROR}>:-Werror>)
endfunction()

# hr_folder(FOLDER [USED...])
# Makes the library hr_FOLDER of one folder's sources. Its include path holds only links to itself
# and to the folders beneath it, so an include that points the wrong way does not compile. Each USED
# is a folder that was declared earlier, or an outside library.
function(hr_folder folder)
  set(view ${CMAKE_CURRENT_BINARY_DIR}/views/${folder})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(used IN LISTS ARGN)
    if(NOT used MATCHES "::|^m$" AND NOT TARGET hr_${used})
      message(FATAL_ERROR "${folder} uses ${used}, which is not beneath it")
    endif()
  endforeach()
  list(TRANSFORM ARGN PREPEND hr_ REGEX "^[a-z][a-z]+$")
  add_library(hr_${folder} STATIC ${sources})
  target_include_directories(hr_${folder} PUBLIC $<BUILD_INTERFACE:${view}>)
  target_link_libraries(hr_${folder} PUBLIC ${ARGN})
  hr_product(hr_${folder})
endfunction()

# hr_add_test(NAME SOURCES file... [LIBRARIES target...] [LABELS label...])
# Builds a Check program from TESTs (runtime/tests/support/test.h). It may run every built program.
# Only `./dev test full` runs a test labelled `slow`; `threads` also runs under ThreadSanitizer.
function(hr_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE hr_test_support ${test_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" SKIP_RETURN_CODE 77)
  if("threads" IN_LIST test_LABELS)
    add_dependencies(threaded_tests ${name})
  endif()
endfunction()

if(HEAPRIG_TESTS)
  enable_testing()
  add_custom_target(threaded_tests)
  add_subdirectory(runtime/tests/support)
endif()

add_subdirectory(runtime)
add_library(heaprig::runtime ALIAS hr_runtime)
if(HEAPRIG_PARTS STREQUAL "bench")
  add_subdirectory(results)
  add_subdirectory(harness)
elseif(HEAPRIG_PARTS STREQUAL "all")
  add_subdirectory(results)
  add_subdirectory(plots)
  add_subdirectory(harness)
  add_subdirectory(suites)
  if(HEAPRIG_TESTS)
    add_subdirectory(harness/fuzz)
  endif()
endif()
add_subdirectory(harness/packaging)
