set(freeable_workloads binary_trees.c cache.c large_arrays.c mixed.c ring.c)
set(workloads ${freeable_workloads} shared_graph.c)
hr_add_suite(objects SOURCES twins.c boehm_host.c VARIANTS ${workloads})

# Compiles workloads once more, with OBJECTS_BY_<manager> choosing what objects.h is made of.
function(hr_add_object_manager manager)
  add_library(objects_by_${manager} OBJECT ${ARGN})
  target_compile_definitions(objects_by_${manager} PRIVATE OBJECTS_BY_${manager})
  target_include_directories(objects_by_${manager} PRIVATE ..)
  target_link_libraries(objects_by_${manager} PRIVATE hr_bench)
  hr_product(objects_by_${manager})
  target_link_libraries(suite_objects PRIVATE objects_by_${manager})
endfunction()

hr_add_object_manager(MALLOC ${freeable_workloads})

pkg_check_modules(BOEHM IMPORTED_TARGET bdw-gc>=8.2)
if(BOEHM_FOUND)
  hr_add_object_manager(BOEHM ${workloads})
  target_link_libraries(objects_by_BOEHM PRIVATE PkgConfig::BOEHM)
  target_link_libraries(suite_objects PRIVATE PkgConfig::BOEHM)
  set_source_files_properties(boehm_host.c twins.c PROPERTIES COMPILE_DEFINITIONS HR_HAVE_BOEHM)
endif()
