add_library(hr_test_support STATIC main.c)
target_include_directories(hr_test_support PUBLIC .)
target_link_libraries(hr_test_support PUBLIC PkgConfig::CHECK)
target_compile_definitions(hr_test_support PUBLIC HR_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  HR_BUILD_DIR="${PROJECT_BINARY_DIR}")
