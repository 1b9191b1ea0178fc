set(workloads ring.c binary_trees.c)
hr_add_suite(objects SOURCES twins.c boehm_host.c VARIANTS ${workloads})

# Compiles the workloads once more, with `definition` choosing what objects.h is made of.
function(hr_add_object_manager name definition)
  add_library(objects_${name} OBJECT ${workloads})
  target_compile_definitions(objects_${name} PRIVATE ${definition})
  target_link_libraries(objects_${name} PRIVATE hr_bench ${ARGN})
  hr_product(objects_${name})
  target_link_libraries(suite_objects PRIVATE objects_${name} ${ARGN})
endfunction()

hr_add_object_manager(malloc OBJECTS_BY_MALLOC)

pkg_check_modules(BOEHM IMPORTED_TARGET bdw-gc>=8.2)
if(BOEHM_FOUND)
  hr_add_object_manager(boehm OBJECTS_BY_BOEHM PkgConfig::BOEHM)
  set_source_files_properties(boehm_host.c twins.c PROPERTIES COMPILE_DEFINITIONS HR_HAVE_BOEHM)
endif()
