cmake_minimum_required(VERSION 3.20)
project(heaprig VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Benchmarks and regression tests for memory management")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" hr_top_level)
option(HEAPRIG_TESTS "Build the tests" ${hr_top_level})
option(HEAPRIG_WERROR "Treat warnings in the product's source as errors" OFF)
set(HEAPRIG_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined or thread")

if(hr_top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the shape of an installed prefix, so heaprig finds its parts beside itself.
set(HR_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(HR_SUITE_DIR ${PROJECT_BINARY_DIR}/libexec/heaprig)
set(HR_DATA_DIR ${PROJECT_BINARY_DIR}/share/heaprig)

add_compile_definitions(_GNU_SOURCE)
# Aligned functions keep a relink from moving a benchmark's time.
add_compile_options(-Wall -Wextra -falign-functions=64 -fno-semantic-interposition)
if(HEAPRIG_SANITIZE)
  add_compile_options(-fsanitize=${HEAPRIG_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HEAPRIG_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(benchmark 1.7.1 REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.4)
pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

# Marks a target as product source, which gets the type check.
function(hr_product target)
  target_compile_options(${target} PRIVATE -Wconversion $<$<BOOL:${HEAPRIG_WERROR}>:-Werror>)
endfunction()

# hr_add_test(NAME SOURCES file... [LIBRARIES target...] [LABELS label...])
# Builds a Check program from TESTs (runtime/tests/support/test.h). It may run every built program.
# Only `./dev test full` runs a test labelled `slow`; `threads` also runs under ThreadSanitizer.
function(hr_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE hr_test_support ${test_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}")
  if("threads" IN_LIST test_LABELS)
    add_dependencies(threaded_tests ${name})
  endif()
endfunction()

if(HEAPRIG_TESTS)
  enable_testing()
  pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check>=0.13)
  add_custom_target(threaded_tests)
  add_subdirectory(runtime/tests/support)
endif()

add_subdirectory(runtime)
add_subdirectory(results)
add_subdirectory(plots)
add_subdirectory(harness)
add_subdirectory(suites)
