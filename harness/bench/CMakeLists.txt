file(GLOB sources CONFIGURE_DEPENDS *.c *.cc)
add_library(hr_bench STATIC ${sources})
add_library(heaprig::bench ALIAS hr_bench)
target_include_directories(hr_bench PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/results/descriptors/include>
                           PRIVATE ../process/helpers)
target_link_libraries(hr_bench PUBLIC hr_runtime
                      PRIVATE hr_protocol benchmark::benchmark PkgConfig::JSONC ${CMAKE_DL_LIBS} m)
hr_product(hr_bench)
