add_subdirectory(bench)
add_subdirectory(cgroup)
add_subdirectory(placement)
