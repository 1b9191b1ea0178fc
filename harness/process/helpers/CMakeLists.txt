# These run beside or inside what is measured, so they link only libc and are never sanitized.
add_executable(hr_supervise supervise.c parent.c tracer.c)
add_executable(hr_neighbour neighbour.c)
add_library(hr_malloc_probe MODULE malloc_probe.c)
add_library(hr_malloc_bridge MODULE malloc_bridge.c)
file(GLOB allocation_sources CONFIGURE_DEPENDS allocations/*.c)
add_library(hr_allocations MODULE ${allocation_sources} stacks.c timed_loop.c)
target_compile_options(hr_allocations PRIVATE -O2 -fno-plt -fexceptions)
target_link_options(hr_allocations PRIVATE -static-libgcc -Wl,-z,now)
target_link_libraries(hr_allocations PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(hr_malloc_bridge PRIVATE -fexceptions)
target_link_libraries(hr_malloc_bridge PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(hr_neighbour PRIVATE Threads::Threads)
target_link_libraries(hr_malloc_probe PRIVATE ${CMAKE_DL_LIBS})
add_library(hr_sampler MODULE sampler_ticks.c sampler_calls.c stacks.c timed_loop.c)
target_link_libraries(hr_sampler PRIVATE Threads::Threads rt ${CMAKE_DL_LIBS})
target_link_options(hr_sampler PRIVATE -static-libgcc LINKER:-z,now)

# Where there is a static libc, it saves each sample the supervisor's dynamic linking.
include(CheckLinkerFlag)
check_linker_flag(C -static HR_HAS_STATIC_LIBC)
target_link_options(hr_supervise PRIVATE $<$<BOOL:${HR_HAS_STATIC_LIBC}>:-static>)

foreach(helper supervise neighbour malloc_probe malloc_bridge sampler allocations)
  hr_product(hr_${helper})
  target_compile_options(hr_${helper} PRIVATE -fno-sanitize=all)
  target_link_options(hr_${helper} PRIVATE -fno-sanitize=all)
  set_target_properties(hr_${helper} PROPERTIES OUTPUT_NAME ${helper} PREFIX ""
                        RUNTIME_OUTPUT_DIRECTORY ${HR_SUITE_DIR}/helpers
                        LIBRARY_OUTPUT_DIRECTORY ${HR_SUITE_DIR}/helpers)
  add_dependencies(hr_process hr_${helper})
endforeach()
