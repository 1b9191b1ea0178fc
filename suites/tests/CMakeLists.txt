add_executable(probe_suite probe_suite.c)
target_link_libraries(probe_suite PRIVATE hr_bench)

add_library(hr_suite_test_support STATIC request.c)
target_link_libraries(hr_suite_test_support PUBLIC hr_cli_test_support hr_protocol)

file(GLOB tests CONFIGURE_DEPENDS *_test.c)
foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  string(REGEX MATCHALL "slow" labels ${name})
  hr_add_test(suites_${name} SOURCES ${source} LIBRARIES hr_suite_test_support LABELS ${labels})
  add_dependencies(suites_${name} suites probe_suite heaprig)
endforeach()
