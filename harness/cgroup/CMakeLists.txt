add_library(hr_cgroup STATIC claim.c delegation.c files.c group.c hierarchy.c run.c spawn.c usage.c)
target_include_directories(hr_cgroup PUBLIC ..)
target_link_libraries(hr_cgroup PUBLIC PkgConfig::GLIB PRIVATE hr_results hr_runtime)
# A sanitizer's marks on the stack would outlive a child that borrowed it.
if(HEAPRIG_SANITIZE)
  target_compile_definitions(hr_cgroup PRIVATE HR_SANITIZED)
endif()
hr_product(hr_cgroup)

if(HEAPRIG_TESTS)
  add_subdirectory(../tests/guests guests)
endif()
