add_library(hr_cgroup STATIC claim.c delegation.c files.c group.c hierarchy.c run.c spawn.c usage.c)
target_include_directories(hr_cgroup PUBLIC ..)
target_link_libraries(hr_cgroup PUBLIC PkgConfig::GLIB PRIVATE hr_results hr_runtime)
hr_product(hr_cgroup)
