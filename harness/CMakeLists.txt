add_subdirectory(bench)
add_subdirectory(cgroup)
add_subdirectory(explain)
add_subdirectory(placement)
add_subdirectory(yaml)

file(GLOB experiment_sources CONFIGURE_DEPENDS experiment/*.c runner/*.c gate/*.c)
add_library(hr_harness STATIC ${experiment_sources} runner/helpers/parent.c)
target_include_directories(hr_harness PUBLIC .)
target_link_libraries(hr_harness PUBLIC PkgConfig::GLIB PkgConfig::JSONC m hr_yaml)
target_link_libraries(hr_harness PUBLIC hr_plots hr_results hr_cgroup hr_placement hr_meters
                                        hr_runtime)
string(REPLACE "," " " sanitizers "${HEAPRIG_SANITIZE}")
target_compile_definitions(hr_harness PRIVATE HR_VERSION="${PROJECT_VERSION}"
                                              HR_SANITIZED=$<BOOL:${sanitizers}>)
hr_product(hr_harness)
add_subdirectory(runner/helpers)

# A run records how the suites that it measured were built.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_directory_property(options COMPILE_OPTIONS)
list(JOIN options " " options)
file(CONFIGURE OUTPUT ${HR_DATA_DIR}/build.ini CONTENT "[build]
compiler=${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}
flags=${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}} ${options}
")

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(heaprig ${command_sources})
target_link_libraries(heaprig PRIVATE hr_harness hr_explain)
target_compile_definitions(heaprig PRIVATE HR_VERSION="${PROJECT_VERSION}")
set_target_properties(heaprig PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HR_BIN_DIR})
hr_product(heaprig)

if(HEAPRIG_TESTS)
  add_library(hr_cli_test_support STATIC tests/support/cli.c tests/support/runs.c)
  target_include_directories(hr_cli_test_support PUBLIC tests/support)
  target_link_libraries(hr_cli_test_support PUBLIC hr_test_support hr_harness)

  add_executable(overhead_benchmark tests/overhead_benchmark.c)
  target_link_libraries(overhead_benchmark PRIVATE hr_harness)
  target_compile_definitions(overhead_benchmark PRIVATE HR_BUILD_DIR="${PROJECT_BINARY_DIR}")
  add_dependencies(overhead_benchmark heaprig)

  file(GLOB tests CONFIGURE_DEPENDS tests/*_test.c)
  foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    string(REGEX MATCH "slow_test$" slow ${name})
    string(REPLACE "_test" "" label "${slow}")
    hr_add_test(harness_${name} SOURCES ${source} LIBRARIES hr_cli_test_support LABELS ${label})
    add_dependencies(harness_${name} heaprig)
  endforeach()
endif()
