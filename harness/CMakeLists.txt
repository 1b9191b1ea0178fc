hr_folder(protocol descriptors)
add_subdirectory(bench)
if(NOT HEAPRIG_PARTS STREQUAL "all")
  return()
endif()

string(REPLACE "," " " sanitizers "${HEAPRIG_SANITIZE}")
add_compile_definitions(HR_VERSION="${PROJECT_VERSION}" HR_SANITIZED=$<BOOL:${sanitizers}>)

hr_folder(cgroup support runtime)
hr_folder(placement support PkgConfig::HWLOC)
hr_folder(yaml support PkgConfig::YAML)
hr_folder(explain yaml runtime)
hr_folder(process cgroup placement model)
target_sources(hr_process PRIVATE process/helpers/parent.c)
add_subdirectory(process/helpers)
hr_folder(symbols process PkgConfig::DW Iberty::demangle)
hr_folder(job process protocol yaml PkgConfig::XXHASH)
hr_folder(axes job)
hr_folder(meters job explain symbols)
hr_folder(drivers job formats)
hr_folder(experiment axes drivers meters)
hr_folder(revision job store)
hr_folder(plan revision experiment)
hr_folder(schedule plan)
hr_folder(gate schedule compare)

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
target_link_libraries(heaprig PRIVATE hr_explain hr_gate hr_report)
set_target_properties(heaprig PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HR_BIN_DIR})
hr_product(heaprig)

if(HEAPRIG_TESTS)
  add_subdirectory(tests/guests)
  add_subdirectory(study)

  file(GLOB test_support CONFIGURE_DEPENDS tests/support/*.c)
  add_library(hr_cli_test_support STATIC ${test_support})
  target_include_directories(hr_cli_test_support PUBLIC tests/support)
  target_link_libraries(hr_cli_test_support PUBLIC hr_test_support hr_gate)

  add_executable(library_subject tests/subjects/library.cc)
  target_link_libraries(library_subject PRIVATE benchmark::benchmark)
  add_executable(pauses_subject tests/subjects/pauses.c)
  target_link_libraries(pauses_subject PRIVATE hr_bench)

  add_executable(overhead_benchmark tests/overhead_benchmark.c)
  target_link_libraries(overhead_benchmark PRIVATE hr_process)
  target_compile_definitions(overhead_benchmark PRIVATE HR_BUILD_DIR="${PROJECT_BINARY_DIR}")
  add_dependencies(overhead_benchmark heaprig)

  file(GLOB tests CONFIGURE_DEPENDS tests/*_test.c)
  foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    string(REGEX MATCH "slow" label ${name})
    hr_add_test(harness_${name} SOURCES ${source} LIBRARIES hr_cli_test_support LABELS ${label})
    add_dependencies(harness_${name} heaprig)
  endforeach()
endif()
