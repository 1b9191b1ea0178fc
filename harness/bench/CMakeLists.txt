add_library(hr_meters STATIC histogram.c pauses.c)
target_include_directories(hr_meters PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
hr_product(hr_meters)

add_library(hr_bench STATIC arguments.c calibrate.c cell.c describe.c events.c main.c meters.c
            outcome.c registry.c reply.c runtime_host.c shim.cc standalone.c system.c threads.c
            timeline.c trial.c words.c)
add_library(heaprig::bench ALIAS hr_bench)
target_include_directories(hr_bench PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(hr_bench PUBLIC hr_runtime
                      PRIVATE hr_meters benchmark::benchmark PkgConfig::JSONC ${CMAKE_DL_LIBS} m)
hr_product(hr_bench)
