add_library(hr_yaml STATIC document.c paste.c)
target_include_directories(hr_yaml PUBLIC include)
target_link_libraries(hr_yaml PUBLIC PkgConfig::GLIB PRIVATE hr_results PkgConfig::YAML)
hr_product(hr_yaml)
