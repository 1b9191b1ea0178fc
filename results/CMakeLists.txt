hr_folder(descriptors PkgConfig::JSONC)
target_include_directories(hr_descriptors
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/descriptors/include>)
if(NOT HEAPRIG_PARTS STREQUAL "all")
  return()
endif()

hr_folder(support PkgConfig::GLIB PkgConfig::JSONC m)
hr_folder(stats PkgConfig::GLIB m)
hr_folder(model descriptors stats support)
hr_folder(store model)
target_link_libraries(hr_store PRIVATE PkgConfig::SQLITE)
hr_folder(history store)
hr_folder(compare history)
hr_folder(formats history)

if(HEAPRIG_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*_test.c)
  hr_add_test(results_test SOURCES ${tests} tests/support.c
              LIBRARIES hr_compare hr_formats PkgConfig::SQLITE)
endif()
