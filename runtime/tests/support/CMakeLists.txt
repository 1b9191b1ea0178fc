add_library(hr_test_support STATIC main.c)
target_include_directories(hr_test_support PUBLIC .)
target_link_libraries(hr_test_support PUBLIC PkgConfig::CHECK)
target_compile_definitions(hr_test_support PUBLIC HR_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  HR_BUILD_DIR="${PROJECT_BINARY_DIR}")
configure_file(CTestCustom.cmake.in ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY)

add_executable(skip_sample skip_sample.c)
target_link_libraries(skip_sample PRIVATE hr_test_support)
