include(variants.cmake)

file(GLOB sources CONFIGURE_DEPENDS container/*.c direct/*.c events/*.c gc/*.c heap/*.c object/*.c
     pool/*.c safepoint/*.c slice/*.c unsafe/*.c)
add_library(hr_runtime STATIC ${sources})
hr_product(hr_runtime)
target_include_directories(hr_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                      PRIVATE .)
target_link_libraries(hr_runtime PUBLIC Threads::Threads PRIVATE PkgConfig::XXHASH
                                        PkgConfig::UTF8PROC m)

if(HEAPRIG_TESTS)
  add_subdirectory(tests)
endif()
