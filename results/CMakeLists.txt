file(GLOB sources CONFIGURE_DEPENDS
     support/*.c store/*.c stats/*.c compare/*.c history/*.c formats/*.c)
add_library(hr_results STATIC ${sources})
target_include_directories(hr_results PUBLIC .)
target_link_libraries(hr_results PUBLIC PkgConfig::GLIB PkgConfig::JSONC m PRIVATE PkgConfig::SQLITE)
hr_product(hr_results)

if(HEAPRIG_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*_test.c)
  hr_add_test(results_test SOURCES ${tests} tests/support.c LIBRARIES hr_results PkgConfig::SQLITE)
  add_subdirectory(study)
endif()
