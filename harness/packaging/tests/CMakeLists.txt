# The examples are projects of their own. Compiling them here too gives them our warnings and lint.
add_library(hr_examples OBJECT ${PROJECT_SOURCE_DIR}/runtime/example/list.c
                               ${PROJECT_SOURCE_DIR}/suites/example/queue.c)
target_link_libraries(hr_examples PRIVATE heaprig::bench)
hr_product(hr_examples)

# A sanitized build is not one to install, and the slow tests make builds of their own.
if(HEAPRIG_SANITIZE)
  return()
endif()

set(generator "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
file(GLOB tests CONFIGURE_DEPENDS *_test.sh)
foreach(script IN LISTS tests)
  get_filename_component(name ${script} NAME_WE)
  string(REGEX MATCHALL "slow" labels ${name})
  add_test(NAME packaging_${name} COMMAND ${script} ${PROJECT_BINARY_DIR})
  set_tests_properties(packaging_${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77
                       ENVIRONMENT "${generator}")
endforeach()

add_test(NAME packaging_docs_slow_test
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(packaging_docs_slow_test PROPERTIES LABELS slow
                     ENVIRONMENT "${generator};HEAPRIG_SLOW_EXAMPLES=1")
