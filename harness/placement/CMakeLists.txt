add_library(hr_placement STATIC choose.c pin.c topology.c tuning.c)
target_include_directories(hr_placement PUBLIC ..)
target_link_libraries(hr_placement PUBLIC PkgConfig::GLIB PkgConfig::HWLOC PRIVATE hr_results)
hr_product(hr_placement)
