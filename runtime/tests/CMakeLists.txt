add_library(hr_runtime_test_support STATIC support/reference.c support/fixture.c
                                           support/graph.c support/patterns.c)
target_link_libraries(hr_runtime_test_support PUBLIC hr_test_support hr_runtime)

# One program for each file, whose name gives its labels: *_reference_test.c, *_threads_test.c
# and *_slow_test.c.
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  string(REGEX MATCHALL "reference|threads|slow" labels ${name})
  hr_add_test(${name} SOURCES ${source} LIBRARIES hr_runtime_test_support LABELS ${labels})
endforeach()

add_test(NAME soak_slow_test COMMAND soak_threads_test)
set_tests_properties(soak_slow_test PROPERTIES LABELS slow ENVIRONMENT HEAPRIG_SOAK_SECONDS=40)
